/* Reads the polygons of a GeoJSON document, and checks that they are fit for S2. */
#pragma once

#include <jansson.h>

#include "base/point.h"

enum {
    OUTLINE_MAX_VERTICES = 250000, /* including those added along long edges */
    OUTLINE_MAX_RINGS = 10000,     /* polygons and holes together */
    OUTLINE_MAX_NESTING = 16,      /* of objects in objects */
};

/* A ring is three or more valid points, joined by short geodesics, the last to the first. It may
 * run either way and may cross itself. Its inside follows the even-odd rule, and never holds a
 * pole. */
struct outline_ring {
    struct point *points;
    size_t point_count;
    bool is_hole; /* a hole in the nearest earlier ring that is not one */
};

struct outline {
    struct outline_ring *rings;
    size_t ring_count;
};

/* If the document encloses no area, this returns NULL and sets `fault` to a message for g_free(),
 * which says where in the document the fault is. */
struct outline *outline_read(const json_t *geojson, char **fault);
void outline_free(struct outline *outline);
