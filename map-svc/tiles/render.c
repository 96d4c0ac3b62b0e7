/* Gives each sheet its part of the tile, puts the labels over them all, and encodes the image. */
#include "tiles/render.h"

#include <png.h>

#include "base/assertion.h"
#include "tiles/labels.h"
#include "tiles/shapes.h"

/* Returns the image's pixels that are wholly in the box. */
static cairo_rectangle_int_t tile_rectangle(const struct tile *tile, struct pixel_box box)
{
    struct pixel corner = cell_box(tile->cell, 0).least;
    double size = TILE_PX * tile->scale;
    int left = (int)CLAMP(ceil((box.least.x - corner.x) * tile->scale), 0, size);
    int top = (int)CLAMP(ceil((box.least.y - corner.y) * tile->scale), 0, size);
    int right = (int)CLAMP(floor((box.most.x - corner.x) * tile->scale), left, size);
    int bottom = (int)CLAMP(floor((box.most.y - corner.y) * tile->scale), top, size);
    return (cairo_rectangle_int_t){ left, top, right - left, bottom - top };
}

/* Returns the pixels where the sheet is the one that is shown. */
static cairo_region_t *sheet_region(const struct sheet *sheet, const GArray *sheets,
                                    const struct tile *tile)
{
    cairo_region_t *region = cairo_region_create();
    for (size_t i = sheets_claim_count(sheets); i-- > 0;) {
        struct pixel_box box;
        bool is_own = sheets_claim(sheets, i, &box) == sheet;
        cairo_rectangle_int_t claimed = tile_rectangle(tile, box);
        (is_own ? cairo_region_union_rectangle : cairo_region_subtract_rectangle)(region, &claimed);
    }
    return region;
}

static cairo_t *tile_start_painting(cairo_surface_t *image, const struct tile *tile,
                                    const cairo_region_t *region)
{
    cairo_t *cairo = cairo_create(image);
    for (int i = 0; region && i < cairo_region_num_rectangles(region); i++) {
        cairo_rectangle_int_t part;
        cairo_region_get_rectangle(region, i, &part);
        cairo_rectangle(cairo, part.x, part.y, part.width, part.height);
    }
    if (region)
        cairo_clip(cairo);
    cairo_scale(cairo, tile->scale, tile->scale);
    cairo_set_tolerance(cairo, 0.2);
    return cairo;
}

static void sheet_paint(cairo_surface_t *image, const struct sheet *sheet, const GArray *sheets,
                        const struct tile *tile)
{
    cairo_region_t *region = sheet_region(sheet, sheets, tile);
    if (!cairo_region_is_empty(region)) {
        cairo_t *cairo = tile_start_painting(image, tile, region);
        shapes_paint(cairo, sheet, tile);
        cairo_destroy(cairo);
    }
    cairo_region_destroy(region);
}

/* Cairo multiplies colours by their alpha, and PNG does not. */
static void pixels_undo_alpha(uint8_t *pixels, size_t count)
{
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4)
        for (int channel = 0; pixel[3] != 255 && pixel[3] != 0 && channel < 3; channel++)
            pixel[channel] = pixel[channel] * 255 / pixel[3];
}

/* Cairo's own encoder takes longer than the drawing does. */
static GBytes *pixels_encode(uint8_t *pixels, unsigned side)
{
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = side,
                        .height = side,
                        .format = PNG_FORMAT_BGRA,
                        .flags = PNG_IMAGE_FLAG_FAST };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree void *encoded = g_malloc(size);
    pixels_undo_alpha(pixels, (size_t)side * side);
    bool is_written = png_image_write_to_memory(&image, encoded, &size, false, pixels, 0, NULL);
    ASSERT(is_written);
    return g_bytes_new(encoded, size);
}

GBytes *tile_render(const struct tile *tile, const GArray *sheets, struct typesetter *typesetter)
{
    int side = TILE_PX * tile->scale;
    g_autofree uint8_t *pixels = g_malloc0_n((size_t)side * side, 4);
    cairo_surface_t *image =
        cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, side, side, 4 * side);
    for (size_t i = 0; i < sheets->len; i++)
        sheet_paint(image, &g_array_index(sheets, struct sheet, i), sheets, tile);
    cairo_t *cairo = tile_start_painting(image, tile, NULL);
    labels_paint(cairo, sheets, tile, typesetter);
    cairo_destroy(cairo);
    cairo_surface_destroy(image);
    return pixels_encode(pixels, side);
}

GBytes *tile_render_empty(void)
{
    return pixels_encode((uint8_t[4]){ 0 }, 1);
}
