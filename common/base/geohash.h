/* Geohash cells and latitude-longitude boxes. A geohash divides the Earth into 32 cells, each of
 * those into 32 more, and so on. Each character of a cell's name picks one, and its precision is
 * the length of that name. */
#pragma once

#include <stdint.h>

#include "base/point.h"

enum { GEOHASH_MAX_PRECISION = 12, GEOHASH_CHILDREN = 32 };

struct geohash {
    uint64_t bits; /* five for each character */
    int precision;
};

struct geohash_name {
    char text[GEOHASH_MAX_PRECISION + 1];
};

/* The area between two parallels and two meridians. It crosses the antimeridian if `west` is
 * greater than `east`. */
struct box {
    double south, west, north, east;
};

struct geohash geohash_encode(struct point point, int precision);
struct geohash geohash_child(struct geohash cell, int index);
struct geohash geohash_child_named(struct geohash cell, char character);
struct geohash geohash_named(const char *name);

/* Returns the cell that lies so many cells to the north and to the east, either of which may be
 * negative. Going past a pole stops at the last cell before it. */
struct geohash geohash_beside(struct geohash cell, int north, int east);

bool geohash_equals(struct geohash one, struct geohash other);
struct geohash geohash_ancestor(struct geohash cell, int precision);
struct geohash_name geohash_name(struct geohash cell);
struct box geohash_box(struct geohash cell);
struct point geohash_centre(struct geohash cell);

/* Returns a box that holds this point alone. */
struct box box_of(struct point point);

/* Returns the smallest box that holds everything within `radius_m` of the point. */
struct box box_around(struct point point, double radius_m);

/* Returns the distance to the nearest point of the box, or 0 from inside it. */
double box_distance_m(struct box box, struct point point);
bool box_overlaps(struct box one, struct box other);
