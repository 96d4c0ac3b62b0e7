/* A sheet is a city's drawing laid on the world's pixels at one zoom. A drawing that comes near the
 * 180th meridian is laid twice, once at each edge of the world. */
#pragma once

#include "core/tiles/placement.h"
#include "roads/layers/drawing.h"

struct tile {
    int zoom;
    struct cell cell;
    int scale; /* 2 for a screen with doubled pixels, and otherwise 1 */
};

struct pixel_box {
    struct pixel least, most;
};

struct sheet {
    const struct drawing *drawing;
    double pixels_per_step;
    struct pixel origin;          /* of latitude and longitude 0 */
    struct pixel_box frame, city; /* the city's box is cut to the frame */
};

/* Lays a drawing in an array of sheets. Cities must be added smallest first. */
void sheets_add(GArray *sheets, const struct drawing *drawing, struct map_box city_box, int zoom);

/* Whether anything on the sheets, labels included, may show in the cell. */
bool sheets_reach(const GArray *sheets, struct cell cell);

/* Where maps overlap, one alone is shown: the smallest city's within its own box, and outside all
 * cities the smallest one's that reaches there. These are the claims, in that order. */
static inline size_t sheets_claim_count(const GArray *sheets)
{
    return 2 * (size_t)sheets->len;
}
const struct sheet *sheets_claim(const GArray *sheets, size_t index, struct pixel_box *box);

/* Returns the sheet that is shown at the pixel, or NULL. */
const struct sheet *sheets_owner(const GArray *sheets, struct pixel pixel);

static inline struct pixel sheet_pixel(const struct sheet *sheet, struct map_point at)
{
    return (struct pixel){ sheet->origin.x + at.lon * sheet->pixels_per_step,
                           sheet->origin.y - at.lat * sheet->pixels_per_step };
}

struct pixel_box sheet_pixel_box(const struct sheet *sheet, struct map_box box);
struct pixel_box cell_box(struct cell cell, double margin_px);

/* Calls `visit` for each feature that may lie in the box, of the blocks that `is_wanted` passes. */
struct sheet_search {
    struct pixel_box box;
    bool (*is_wanted)(const struct drawing_block *block, int zoom);
    int zoom;
    void (*visit)(const struct drawing_feature *feature, void *context);
    void *context;
};
void sheet_search(const struct sheet *sheet, const struct sheet_search *search);
