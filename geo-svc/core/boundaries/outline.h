/* The polygons that a GeoJSON document holds, checked and ready for S2. */
#pragma once

#include <jansson.h>

#include "base/point.h"

enum {
    OUTLINE_MAX_VERTICES = 250000, /* counting those that long edges are given */
    OUTLINE_MAX_RINGS = 10000,     /* polygons and holes together */
    OUTLINE_MAX_NESTING = 16,      /* of objects in objects */
};

/* Three or more valid points, joined by short geodesics and back to the first. It may run either
 * way and cross itself, and its inside is by the even-odd rule. Both poles are outside it. */
struct outline_ring {
    struct point *points;
    size_t point_count;
    bool is_hole; /* in the last ring before it that is not one */
};

struct outline {
    struct outline_ring *rings;
    size_t ring_count;
};

/* Returns NULL and a message for g_free(), which names the place of the fault, if the document
 * is no area. */
struct outline *outline_read(const json_t *geojson, char **fault);
void outline_free(struct outline *outline);
