/* Offers the places where each label could go, and paints those that placement.c lets stand.
 * Nothing about a candidate may depend on the tile that is being drawn. */
#include "tiles/labels.h"

enum {
    NAME_STEP_PX = 48,    /* between the places that are tried along a line */
    NAME_STEPS_APART = 6, /* every so many of them is preferred, which spaces a street's names */
    ARROW_STEP_PX = 90,
    ARROW_RANK = 2,
};

#define HALO_PX 1.3

struct offering {
    const GArray *sheets;
    int zoom;
    struct typesetter *typesetter;
    GArray *points, *pixels, *distances; /* for the path in hand */

    const struct sheet *sheet;
    struct cell cell;
    GArray *labels;
};

/* Rank counts first, then merit, and last a scrambling of what the candidate is. */
static uint64_t priority_make(int rank, int merit, const struct drawing_feature *feature, int step)
{
    uint64_t lot = ((uint64_t)feature->paths_at << 32 | (uint32_t)step) * 0x9e3779b97f4a7c15;
    lot = (lot ^ lot >> 29) * 0x9e3779b97f4a7c15;
    return (uint64_t)rank << 56 | (uint64_t)merit << 48 | lot >> 16;
}

static bool offering_covers(const struct offering *offering, struct pixel pixel)
{
    struct cell cell = cell_at(pixel);
    return cell.x == offering->cell.x && cell.y == offering->cell.y &&
           sheets_owner(offering->sheets, pixel) == offering->sheet;
}

static void offering_add(struct offering *offering, const struct label *label)
{
    if (label->width > 0 && label_reach(label) <= LABEL_REACH_PX)
        g_array_append_vals(offering->labels, label, 1);
}

static struct measured_line offering_read_line(struct offering *offering,
                                               const struct drawing_feature *feature)
{
    const uint8_t *cursor = offering->sheet->drawing->paths + feature->paths_at;
    drawing_path_read(&cursor, offering->points);
    size_t count = offering->points->len;
    struct pixel *pixels = (struct pixel *)g_array_set_size(offering->pixels, count)->data;
    double *distances = (double *)g_array_set_size(offering->distances, count)->data;
    for (size_t i = 0; i < count; i++) {
        pixels[i] =
            sheet_pixel(offering->sheet, g_array_index(offering->points, struct map_point, i));
        distances[i] = i ? distances[i - 1] + pixel_distance(pixels[i - 1], pixels[i]) : 0;
    }
    return (struct measured_line){ pixels, distances, count };
}

static struct label name_label(const struct offering *offering, const struct drawing_feature *name)
{
    const char *text = offering->sheet->drawing->texts + name->text_at;
    struct text_size size = typesetter_measure(offering->typesetter, name->kind, text);
    double em = style_text_size(&name_styles[name->kind], offering->zoom);
    return (struct label){ .heading = { 1, 0 },
                           .width = size.width * em,
                           .height = size.height * em,
                           .text = text,
                           .repeat_px = name->kind == DRAWING_HOUSE_NUMBER ? 40 : TILE_PX,
                           .style = name->kind };
}

static void offering_add_point_name(struct offering *offering, const struct drawing_feature *name)
{
    struct pixel_box box = sheet_pixel_box(offering->sheet, name->box);
    double side = sqrt((box.most.x - box.least.x) * (box.most.y - box.least.y));
    if (side < name_styles[name->kind].area_px)
        return;
    struct pixel middle = offering_read_line(offering, name).points[0];
    if (!offering_covers(offering, middle))
        return;
    struct label label = name_label(offering, name);
    label.middle = middle;
    int merit = name->population ?: ilogb(side + 1);
    label.priority = priority_make(name_styles[name->kind].rank, merit, name, 0);
    offering_add(offering, &label);
}

static struct label arrow_label(const struct offering *offering)
{
    double size = 9 + 2 * (offering->zoom - ARROW_ZOOM);
    return (struct label){ .width = size, .height = size / 2, .repeat_px = ARROW_STEP_PX * 0.6 };
}

/* Places are tried in steps each way from the line's middle. */
static void offering_add_along_line(struct offering *offering, const struct drawing_feature *line)
{
    struct measured_line path = offering_read_line(offering, line);
    double half = path.distances[path.count - 1] / 2;
    bool is_name = line->text_at != 0;
    int step_px = is_name ? NAME_STEP_PX : ARROW_STEP_PX, steps = (int)(half / step_px);
    int rank = is_name ? name_styles[line->kind].rank : ARROW_RANK;
    for (int step = -steps; half > 15 && step <= steps; step++) {
        double distance = half + step * step_px;
        if (!offering_covers(offering, line_point(&path, distance)))
            continue;
        struct label label = is_name ? name_label(offering, line) : arrow_label(offering);
        label.priority = priority_make(rank, step % NAME_STEPS_APART == 0, line, step);
        if (!label_follow(&label, &path, distance))
            continue;
        if (is_name)
            label_turn_upright(&label);
        offering_add(offering, &label);
    }
}

static void offering_on_feature(const struct drawing_feature *feature, void *context)
{
    if (!style_is_line(&shape_styles[feature->kind]))
        offering_add_point_name(context, feature);
    else if (feature->text_at || (feature->is_one_way && feature->level != DRAWING_TUNNEL))
        offering_add_along_line(context, feature);
}

static bool block_has_labels(const struct drawing_block *block, int zoom)
{
    const struct name_style *style = &name_styles[block->kind];
    if (!block->has_names)
        return zoom >= ARROW_ZOOM && style_is_line(&shape_styles[block->kind]);
    return style->rank && zoom >= style->from_zoom && zoom <= style->to_zoom;
}

static void offering_fill_cell(struct cell cell, GArray *labels, void *context)
{
    struct offering *offering = context;
    offering->cell = cell;
    offering->labels = labels;
    for (size_t i = 0; i < offering->sheets->len; i++) {
        offering->sheet = &g_array_index(offering->sheets, struct sheet, i);
        sheet_search(offering->sheet,
                     &(struct sheet_search){ cell_box(cell, 0), block_has_labels, offering->zoom,
                                             offering_on_feature, offering });
    }
}

static void arrow_paint(cairo_t *cairo, const struct label *label)
{
    static const struct pixel outline[] = { { -0.5, -0.055 }, { 0.1, -0.055 }, { 0.1, -0.25 },
                                            { 0.5, 0 },       { 0.1, 0.25 },   { 0.1, 0.055 },
                                            { -0.5, 0.055 } };
    for (size_t i = 0; i < G_N_ELEMENTS(outline); i++) {
        struct pixel pixel =
            label_point(label, outline[i].x * label->width, outline[i].y * label->width);
        cairo_line_to(cairo, pixel.x, pixel.y);
    }
    colour_use(cairo, ARROW_COLOUR);
    cairo_fill(cairo);
}

/* The whole outline is bent, and not letter by letter, so that joined scripts stay joined. */
static void outline_bend(cairo_path_t *outline, const struct label *label, double em)
{
    for (int i = 0; i < outline->num_data; i += outline->data[i].header.length) {
        for (int j = 1; j < outline->data[i].header.length; j++) {
            cairo_path_data_t *data = &outline->data[i + j];
            struct pixel pixel = label_point(label, data->point.x * em, data->point.y * em);
            data->point.x = pixel.x;
            data->point.y = pixel.y;
        }
    }
}

static void text_paint(cairo_t *cairo, const struct label *label, const struct offering *offering)
{
    const struct name_style *style = &name_styles[label->style];
    cairo_path_t *outline = typesetter_outline(offering->typesetter, label->style, label->text);
    outline_bend(outline, label, style_text_size(style, offering->zoom));
    cairo_append_path(cairo, outline);
    cairo_path_destroy(outline);
    if (label->style != DRAWING_HOUSE_NUMBER) {
        colour_use(cairo, style_halo(label->style));
        cairo_stroke_preserve(cairo);
    }
    colour_use(cairo, style->colour);
    cairo_fill(cairo);
}

void labels_paint(cairo_t *cairo, const GArray *sheets, const struct tile *tile,
                  struct typesetter *typesetter)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct map_point));
    g_autoptr(GArray) pixels = g_array_new(false, false, sizeof(struct pixel));
    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(double));
    struct offering offering = { sheets, tile->zoom, typesetter, points, pixels, distances };
    g_autoptr(GArray) labels = labels_place(tile->cell, offering_fill_cell, &offering);
    cairo_set_line_width(cairo, 2 * HALO_PX);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    for (size_t i = 0; i < labels->len; i++) {
        struct label label = g_array_index(labels, struct label, i);
        label.middle.x -= cell_box(tile->cell, 0).least.x;
        label.middle.y -= cell_box(tile->cell, 0).least.y;
        if (label.text)
            text_paint(cairo, &label, &offering);
        else
            arrow_paint(cairo, &label);
    }
}
