/* How each kind of thing looks at each zoom. Colours are 0xRRGGBB, and lengths are in pixels of a
 * tile that is not doubled. */
#pragma once

#include <cairo.h>

#include "roads/layers/drawing.h"

enum { ZOOM_MAX = 20, WIDTH_STOPS = 7 };

#define LAND_COLOUR 0xf5f2eb
#define ARROW_COLOUR 0xb9b4aa

/* From these zooms on, streets have edges, bridges stand out, and one-way streets have arrows. */
enum { EDGE_ZOOM = 13, BRIDGE_ZOOM = 15, ARROW_ZOOM = 17 };

struct shape_style {
    int from_zoom;
    uint32_t fill, edge;       /* an edge of 0 is none */
    float widths[WIDTH_STOPS]; /* a line's, at zooms 8, 10 and so on to 20; an area has none */
    float dash;                /* the length of the fill's dashes, in widths */
};

enum face { FACE_PLAIN, FACE_BOLD, FACE_ITALIC, FACE_COUNT };

struct name_style {
    int rank; /* the higher wins a clash, and 0 is never named */
    int from_zoom, to_zoom;
    uint32_t colour;
    float size; /* at `from_zoom`, after which it grows a little */
    enum face face;
    bool in_capitals;
    float area_px; /* an area is named once its box has a side of about this length */
};

extern const struct shape_style shape_styles[DRAWING_KIND_COUNT];
extern const struct name_style name_styles[DRAWING_KIND_COUNT];

static inline bool style_is_line(const struct shape_style *style)
{
    return style->widths[WIDTH_STOPS - 1] > 0;
}

double style_width(const struct shape_style *style, int zoom);
double style_text_size(const struct name_style *style, int zoom);

/* The rim around a name has the colour of what the name usually lies on. */
uint32_t style_halo(enum drawing_kind kind);

/* Returns the colour that lies this share of the way from one to the other. */
uint32_t colour_mix(uint32_t from, uint32_t to, double share);
void colour_use(cairo_t *cairo, uint32_t colour);
