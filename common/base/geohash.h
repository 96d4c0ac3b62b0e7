/* Geohash cells: their names, their bounds, and how near they come to a point. */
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

/* Between two parallels and two meridians. It crosses 180 degrees if `west` exceeds `east`. */
struct box {
    double south, west, north, east;
};

struct geohash geohash_encode(struct point point, int precision);
struct geohash geohash_child(struct geohash cell, int index);
struct geohash geohash_child_named(struct geohash cell, char character);
struct geohash geohash_named(const char *name);

/* The cell so many to the north and east. Beyond a pole, it is the last one before it. */
struct geohash geohash_beside(struct geohash cell, int north, int east);

bool geohash_equals(struct geohash one, struct geohash other);
struct geohash geohash_ancestor(struct geohash cell, int precision);
struct geohash_name geohash_name(struct geohash cell);
struct box geohash_box(struct geohash cell);
struct point geohash_centre(struct geohash cell);

struct box box_of(struct point point);

/* The least that holds everything within so many metres of a point. */
struct box box_around(struct point point, double radius_m);

/* To the box's nearest point; 0 inside it. */
double box_distance_m(struct box box, struct point point);
bool box_overlaps(struct box one, struct box other);
