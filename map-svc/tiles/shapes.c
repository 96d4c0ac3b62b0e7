/* Areas are painted first. Lines follow level by level, from tunnels up to the highest bridges: on
 * each level all edges go before all fills, so that streets which meet flow into each other. */
#include "tiles/shapes.h"

#include "tiles/style.h"

/* Cairo's time grows faster than a path's length, so this many lines are stroked at once. */
enum { LINES_PER_STROKE = 32 };

/* A point this near the last one adds nothing that can be seen, and nor does a smaller area. */
#define DETAIL_PX 0.6

struct painting {
    cairo_t *cairo;
    struct sheet sheet; /* moved, so that the tile's corner is pixel 0, 0 */
    int zoom;
    GPtrArray *features[DRAWING_KIND_COUNT];
    GArray *points, *pixels, *spare; /* for the path in hand */
};

struct stroke {
    uint32_t colour;
    double width, dash;
    bool is_blunt;
};

/* Reads the next path into `pixels`, and returns false after the last. */
static bool painting_read_path(struct painting *painting, const uint8_t **cursor)
{
    if (!drawing_path_read(cursor, painting->points))
        return false;
    size_t count = painting->points->len, kept = 0;
    struct pixel *pixels = (struct pixel *)g_array_set_size(painting->pixels, count)->data;
    for (size_t i = 0; i < count; i++) {
        struct pixel next =
            sheet_pixel(&painting->sheet, g_array_index(painting->points, struct map_point, i));
        if (kept == 0 || i + 1 == count ||
            fabs(next.x - pixels[kept - 1].x) + fabs(next.y - pixels[kept - 1].y) > DETAIL_PX)
            pixels[kept++] = next;
    }
    g_array_set_size(painting->pixels, kept);
    return true;
}

enum { TILE_SIDES = 4 };

/* How far a pixel lies beyond one side of the tile. It is negative inside. */
static double pixel_beyond(struct pixel pixel, int side)
{
    double coordinate = side % 2 ? pixel.y : pixel.x;
    return side < 2 ? -coordinate : coordinate - TILE_PX;
}

/* One step of Sutherland and Hodgman's clipping. Cairo's own numbers would overflow on a coast
 * that runs for millions of pixels. */
static void ring_clip(const GArray *ring, int side, GArray *clipped)
{
    const double margin_px = 2;
    g_array_set_size(clipped, 0);
    for (size_t i = 0; i < ring->len; i++) {
        struct pixel from = g_array_index(ring, struct pixel, i ? i - 1 : ring->len - 1);
        struct pixel to = g_array_index(ring, struct pixel, i);
        double before = pixel_beyond(from, side) - margin_px;
        double after = pixel_beyond(to, side) - margin_px;
        if ((before > 0) != (after > 0)) {
            double share = before / (before - after);
            struct pixel cut = { from.x + share * (to.x - from.x),
                                 from.y + share * (to.y - from.y) };
            g_array_append_val(clipped, cut);
        }
        if (after <= 0)
            g_array_append_val(clipped, to);
    }
}

static void painting_trace_ring(struct painting *painting)
{
    for (int side = 0; side < TILE_SIDES; side += 2) {
        ring_clip(painting->pixels, side, painting->spare);
        ring_clip(painting->spare, side + 1, painting->pixels);
    }
    cairo_new_sub_path(painting->cairo);
    for (size_t i = 0; i < painting->pixels->len; i++) {
        struct pixel pixel = g_array_index(painting->pixels, struct pixel, i);
        cairo_line_to(painting->cairo, pixel.x, pixel.y);
    }
    cairo_close_path(painting->cairo);
}

static void area_paint(struct painting *painting, const struct drawing_feature *area)
{
    const struct shape_style *style = &shape_styles[area->kind];
    struct pixel_box box = sheet_pixel_box(&painting->sheet, area->box);
    if (area->kind > DRAWING_ISLAND &&
        (box.most.x - box.least.x) * (box.most.y - box.least.y) < 4 * DETAIL_PX)
        return;
    const uint8_t *cursor = painting->sheet.drawing->paths + area->paths_at;
    while (painting_read_path(painting, &cursor))
        painting_trace_ring(painting);
    colour_use(painting->cairo, style->fill);
    cairo_fill_preserve(painting->cairo);
    if (style->edge && painting->zoom > style->from_zoom) {
        colour_use(painting->cairo, style->edge);
        cairo_stroke_preserve(painting->cairo);
    }
    cairo_new_path(painting->cairo);
}

static void areas_paint(struct painting *painting)
{
    cairo_set_fill_rule(painting->cairo, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_set_line_join(painting->cairo, CAIRO_LINE_JOIN_BEVEL);
    cairo_set_line_width(painting->cairo, 0.7);
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++)
        for (size_t i = 0; !style_is_line(&shape_styles[kind]) && i < painting->features[kind]->len;
             i++)
            area_paint(painting, painting->features[kind]->pdata[i]);
}

static bool segment_is_outside(struct pixel from, struct pixel to, double margin_px)
{
    for (int side = 0; side < TILE_SIDES; side++)
        if (pixel_beyond(from, side) > margin_px && pixel_beyond(to, side) > margin_px)
            return true;
    return false;
}

/* Dashes are counted from the start of the whole line, so that they match across tiles. */
static void painting_start_run(struct painting *painting, const struct stroke *stroke,
                               struct pixel start, double distance)
{
    if (stroke->dash) {
        cairo_stroke(painting->cairo);
        cairo_set_dash(painting->cairo, &stroke->dash, 1, fmod(distance, 2 * stroke->dash));
    }
    cairo_move_to(painting->cairo, start.x, start.y);
}

static void painting_trace_line(struct painting *painting, const struct stroke *stroke)
{
    const struct pixel *pixels = (const struct pixel *)painting->pixels->data;
    double distance = 0;
    bool was_inside = false;
    for (size_t i = 1; i < painting->pixels->len; i++) {
        bool is_inside = !segment_is_outside(pixels[i - 1], pixels[i], stroke->width);
        if (is_inside && !was_inside)
            painting_start_run(painting, stroke, pixels[i - 1], distance);
        if (is_inside)
            cairo_line_to(painting->cairo, pixels[i].x, pixels[i].y);
        if (stroke->dash)
            distance += pixel_distance(pixels[i - 1], pixels[i]);
        was_inside = is_inside;
    }
}

/* Round ends and corners cost much, and do not show on a thin line. */
static void stroke_use(cairo_t *cairo, const struct stroke *stroke)
{
    bool is_thin = stroke->width < 2.5;
    colour_use(cairo, stroke->colour);
    cairo_set_line_width(cairo, stroke->width);
    cairo_set_dash(cairo, NULL, 0, 0);
    cairo_set_line_join(cairo, is_thin ? CAIRO_LINE_JOIN_BEVEL : CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cairo, is_thin || stroke->is_blunt || stroke->dash ? CAIRO_LINE_CAP_BUTT
                                                                          : CAIRO_LINE_CAP_ROUND);
}

static void lines_stroke(struct painting *painting, enum drawing_kind kind, int level,
                         struct stroke stroke)
{
    const GPtrArray *lines = painting->features[kind];
    stroke_use(painting->cairo, &stroke);
    for (size_t i = 0, traced = 0; i < lines->len; i++) {
        const struct drawing_feature *line = lines->pdata[i];
        const uint8_t *cursor = painting->sheet.drawing->paths + line->paths_at;
        int top = painting->zoom < BRIDGE_ZOOM ? DRAWING_GROUND : DRAWING_TOP_BRIDGE;
        if (MIN(line->level, top) != level || !painting_read_path(painting, &cursor))
            continue;
        painting_trace_line(painting, &stroke);
        if (++traced % LINES_PER_STROKE == 0)
            cairo_stroke(painting->cairo);
    }
    cairo_stroke(painting->cairo);
}

/* Far out, a pale fill and a darker edge would blur into the colour of the land. The line is then
 * drawn in the colour of its edge alone. */
static bool line_has_edges(const struct shape_style *style, int zoom)
{
    return style->edge && zoom >= EDGE_ZOOM && style_width(style, zoom) >= 1.5;
}

/* A bridge's edge is darker, and blunt so that it does not cross the street that goes on. */
static struct stroke edge_stroke(const struct shape_style *style, int zoom, int level)
{
    double width = style_width(style, zoom);
    struct stroke stroke = { style->edge, width + CLAMP(width * 0.4, 1.1, 2), 0,
                             level != DRAWING_GROUND };
    if (level > DRAWING_GROUND)
        stroke.colour = colour_mix(style->edge, 0x000000, 0.1);
    if (level == DRAWING_TUNNEL && zoom >= BRIDGE_ZOOM)
        stroke.dash = 4;
    return stroke;
}

static struct stroke fill_stroke(const struct shape_style *style, int zoom, int level)
{
    double width = style_width(style, zoom);
    struct stroke stroke = { style->fill, width, style->dash * width,
                             style == &shape_styles[DRAWING_RUNWAY] };
    if (style->edge && !line_has_edges(style, zoom))
        stroke = (struct stroke){ style->edge, width };
    if (level == DRAWING_TUNNEL)
        stroke.colour = colour_mix(stroke.colour, LAND_COLOUR, 0.65);
    return stroke;
}

static void level_paint(struct painting *painting, int level)
{
    int zoom = painting->zoom;
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++) {
        const struct shape_style *style = &shape_styles[kind];
        if (style_is_line(style))
            lines_stroke(painting, kind, level,
                         line_has_edges(style, zoom) ? edge_stroke(style, zoom, level)
                                                     : fill_stroke(style, zoom, level));
    }
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++)
        if (line_has_edges(&shape_styles[kind], zoom))
            lines_stroke(painting, kind, level, fill_stroke(&shape_styles[kind], zoom, level));
}

static bool block_is_painted(const struct drawing_block *block, int zoom)
{
    const struct shape_style *style = &shape_styles[block->kind];
    return !block->has_names && style->fill && zoom >= style->from_zoom;
}

static void painting_on_feature(const struct drawing_feature *feature, void *context)
{
    struct painting *painting = context;
    g_ptr_array_add(painting->features[feature->kind], (void *)feature);
}

void shapes_paint(cairo_t *cairo, const struct sheet *sheet, const struct tile *tile)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct map_point));
    g_autoptr(GArray) pixels = g_array_new(false, false, sizeof(struct pixel));
    g_autoptr(GArray) spare = g_array_new(false, false, sizeof(struct pixel));
    struct painting painting = { cairo, *sheet, tile->zoom, { 0 }, points, pixels, spare };
    painting.sheet.origin.x -= cell_box(tile->cell, 0).least.x;
    painting.sheet.origin.y -= cell_box(tile->cell, 0).least.y;
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++)
        painting.features[kind] = g_ptr_array_new();

    double widest = style_width(&shape_styles[DRAWING_RUNWAY], tile->zoom);
    sheet_search(sheet,
                 &(struct sheet_search){ cell_box(tile->cell, widest / 2 + 2), block_is_painted,
                                         tile->zoom, painting_on_feature, &painting });
    colour_use(cairo, LAND_COLOUR);
    cairo_paint(cairo);
    areas_paint(&painting);
    for (int level = DRAWING_TUNNEL; level <= DRAWING_TOP_BRIDGE; level++)
        level_paint(&painting, level);
    for (enum drawing_kind kind = 0; kind < DRAWING_KIND_COUNT; kind++)
        g_ptr_array_unref(painting.features[kind]);
}
