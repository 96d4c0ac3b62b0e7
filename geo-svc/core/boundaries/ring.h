/* Converts a ring from GeoJSON's flat map, where edges are straight lines in degrees, to geodesics
 * on the sphere. */
#pragma once

#include <glib.h>

#include "base/point.h"

/* The furthest that a traced edge strays from the straight line in degrees. */
#define RING_TOLERANCE_M 0.25

/* Rewrites longitudes so that every edge, read literally, goes the way its author meant: 170 to
 * -170 becomes 170 to 190. If there is no telling, returns false and the edge's first corner. */
bool ring_unwrap(struct point *corners, size_t count, size_t *ambiguous);

/* Returns the vertices of geodesics that follow an unwrapped ring, with no vertex twice in a row,
 * or NULL if they would be more than `max_count`. */
GArray *ring_trace(const struct point *corners, size_t count, size_t max_count);
