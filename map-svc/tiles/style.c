/* The map is a background for cars, pins and a blue route, so it is pale, and only the main roads
 * have a colour of their own. Shapes are painted in the order of their kinds. */
#include "tiles/style.h"

#define WATER 0xc6dfe9

// clang-format off
const struct shape_style shape_styles[DRAWING_KIND_COUNT] = {
    /*                      from  fill      edge        widths at 8, 10, 12, 14, 16, 18, 20    dash */
    [DRAWING_SEA]        = {  0, WATER },
    [DRAWING_ISLAND]     = {  0, LAND_COLOUR },
    [DRAWING_AIRPORT]    = {  9, 0xecebea },
    [DRAWING_HOSPITAL]   = { 14, 0xf7eae6 },
    [DRAWING_CAMPUS]     = { 14, 0xf3eedf },
    [DRAWING_PARK]       = {  9, 0xd8e9cb },
    [DRAWING_GRASS]      = { 11, 0xe2edd5 },
    [DRAWING_WOOD]       = {  8, 0xd0e3c4 },
    [DRAWING_PITCH]      = { 15, 0xcfe4c8, 0xc3dbbc },
    [DRAWING_SAND]       = { 11, 0xf6edd2 },
    [DRAWING_WATER]      = {  0, WATER },
    [DRAWING_PIER]       = { 13, LAND_COLOUR },
    [DRAWING_SQUARE]     = { 15, 0xfaf9f6 },
    [DRAWING_APRON]      = { 12, 0xe3e2e3 },
    [DRAWING_BUILDING]   = { 16, 0xede8de, 0xdfd8cb },
    [DRAWING_STREAM]     = { 14, WATER,    0,        { 0.5, 0.5, 0.5, 0.8,  1.5,  3,  8 } },
    [DRAWING_RIVER]      = {  9, WATER,    0,        { 0.6, 0.9, 1.4, 2.5,  5,   12, 36 } },
    [DRAWING_JETTY]      = { 14, LAND_COLOUR, 0,     { 0.5, 0.5, 0.5, 0.8,  2,    6, 20 } },
    [DRAWING_TAXIWAY]    = { 12, 0xdad9dc, 0,        { 0.5, 0.5, 0.8, 2.5,  9,   32, 110 } },
    [DRAWING_RUNWAY]     = { 10, 0xd3d2d6, 0,        { 0.6, 1.2, 2.5, 7,   24,   90, 300 } },
    [DRAWING_PATH]       = { 16, 0xd3cec2, 0,        { 0.5, 0.5, 0.5, 0.6,  0.9,  1.4, 2.4 }, 2.5 },
    [DRAWING_SIDING]     = { 15, 0xdddad6, 0,        { 0.5, 0.5, 0.5, 0.5,  0.8,  1.3, 2.4 } },
    [DRAWING_RAILWAY]    = { 11, 0xfaf9f6, 0xcecbc8, { 0.5, 0.6, 0.8, 1,    1.3,  1.8, 3 }, 6 },
    [DRAWING_PEDESTRIAN] = { 14, 0xfaf9f6, 0xe6e1d7, { 0.5, 0.5, 0.5, 0.8,  3,    8, 24 } },
    [DRAWING_SERVICE]    = { 15, 0xffffff, 0xe1dbcf, { 0.5, 0.5, 0.5, 0.7,  2.2,  6, 20 } },
    [DRAWING_MINOR]      = { 12, 0xffffff, 0xddd6c8, { 0.3, 0.3, 0.45, 2,   5.5, 15, 48 } },
    [DRAWING_LINK]       = { 13, 0xffffff, 0xd8d0bf, { 0.3, 0.3, 0.6, 1.8,  5,   13, 42 } },
    [DRAWING_RAMP]       = { 12, 0xfeeec6, 0xecd2a0, { 0.3, 0.3, 0.7, 2,    5,   13, 42 } },
    [DRAWING_TERTIARY]   = { 11, 0xffffff, 0xd8d0bf, { 0.3, 0.5, 1.0, 3,    7.5, 19, 58 } },
    [DRAWING_SECONDARY]  = {  9, 0xfffef6, 0xdfd2b2, { 0.4, 0.7, 1.4, 3.6,  9,   21, 64 } },
    [DRAWING_PRIMARY]    = {  7, 0xfff9e0, 0xe8d29e, { 0.6, 1.1, 2,   4.2, 10,   23, 70 } },
    [DRAWING_MOTORWAY]   = {  5, 0xfee9b8, 0xebc685, { 0.9, 1.5, 2.4, 4.6, 10,   24, 74 } },
};

#define STREET_INK 0x6d6a64
#define PLACE_INK 0x46536a
#define DISTRICT_INK 0x7a8496
#define GREEN_INK 0x5b8257
#define WATER_INK 0x4f7f98
#define HALO 0xfbfaf6

const struct name_style name_styles[DRAWING_KIND_COUNT] = {
    /*                         rank from to  colour        size  face      capitals area */
    [DRAWING_CITY]          = { 20,  3, 14, PLACE_INK,    12,   FACE_BOLD },
    [DRAWING_TOWN]          = { 19, 10, 15, PLACE_INK,    11,   FACE_BOLD },
    [DRAWING_AIRPORT]       = { 18, 11, 16, DISTRICT_INK, 10.5, FACE_PLAIN,  false, 24 },
    [DRAWING_VILLAGE]       = { 17, 12, 16, PLACE_INK,    11,   FACE_PLAIN },
    [DRAWING_SUBURB]        = { 16, 12, 15, DISTRICT_INK, 10,   FACE_BOLD,   true },
    [DRAWING_NEIGHBOURHOOD] = { 15, 14, 15, DISTRICT_INK,  9.5, FACE_BOLD,   true },
    [DRAWING_MOTORWAY]      = { 14, 13, 20, 0x7d6a45,     10,   FACE_PLAIN },
    [DRAWING_PRIMARY]       = { 13, 14, 20, STREET_INK,   10.5, FACE_PLAIN },
    [DRAWING_SECONDARY]     = { 12, 14, 20, STREET_INK,   10.5, FACE_PLAIN },
    [DRAWING_WATER]         = { 11,  9, 20, WATER_INK,    10,   FACE_ITALIC, false, 70 },
    [DRAWING_RIVER]         = { 11, 12, 20, WATER_INK,    11,   FACE_ITALIC },
    [DRAWING_PARK]          = { 10, 12, 20, GREEN_INK,    10,   FACE_ITALIC, false, 64 },
    [DRAWING_WOOD]          = { 10, 12, 20, GREEN_INK,    10,   FACE_ITALIC, false, 100 },
    [DRAWING_GRASS]         = { 10, 14, 20, GREEN_INK,    10,   FACE_ITALIC, false, 100 },
    [DRAWING_TERTIARY]      = {  9, 15, 20, STREET_INK,   10.5, FACE_PLAIN },
    [DRAWING_MINOR]         = {  8, 15, 20, STREET_INK,   10,   FACE_PLAIN },
    [DRAWING_STATION]       = {  7, 16, 20, 0x66789c,     10,   FACE_PLAIN },
    [DRAWING_HOSPITAL]      = {  6, 15, 20, 0xa9766f,     10,   FACE_PLAIN,  false, 70 },
    [DRAWING_CAMPUS]        = {  6, 15, 20, 0x948a6c,     10,   FACE_PLAIN,  false, 100 },
    [DRAWING_PEDESTRIAN]    = {  5, 17, 20, STREET_INK,   10,   FACE_PLAIN },
    [DRAWING_SQUARE]        = {  5, 17, 20, STREET_INK,   10,   FACE_PLAIN,  false, 70 },
    [DRAWING_SERVICE]       = {  4, 17, 20, STREET_INK,   10,   FACE_PLAIN },
    [DRAWING_STREAM]        = {  4, 16, 20, WATER_INK,    10,   FACE_ITALIC },
    [DRAWING_BUILDING]      = {  3, 17, 20, 0x958d7f,     10,   FACE_PLAIN,  false, 110 },
    [DRAWING_HOUSE_NUMBER]  = {  1, 18, 20, 0x958d7f,      9,   FACE_PLAIN },
};
// clang-format on

double style_width(const struct shape_style *style, int zoom)
{
    int steps = MAX(0, zoom - (ZOOM_MAX - 2 * (WIDTH_STOPS - 1)));
    return sqrt((double)style->widths[steps / 2] * style->widths[(steps + 1) / 2]);
}

uint32_t style_halo(enum drawing_kind kind)
{
    if (name_styles[kind].colour == WATER_INK)
        return WATER;
    return kind >= DRAWING_PEDESTRIAN && kind <= DRAWING_MOTORWAY ? shape_styles[kind].fill : HALO;
}

double style_text_size(const struct name_style *style, int zoom)
{
    return style->size * fmin(1.3, 1 + 0.045 * (zoom - style->from_zoom));
}

uint32_t colour_mix(uint32_t from, uint32_t to, double share)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= lrint((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share) << shift;
    return mixed;
}

void colour_use(cairo_t *cairo, uint32_t colour)
{
    cairo_set_source_rgb(cairo, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0,
                         (colour & 255) / 255.0);
}
