/* Finds the nearest of a fixed set of points, by the straight line. */
#pragma once

#include <stddef.h>

#include "base/point.h"

/* A numbered point, in metres from the Earth's centre, so that no meridian is special. */
struct spot {
    double at[3];
    size_t item;
    int axis; /* on which it divides its part of the vicinity */
};

struct neighbour {
    size_t item;
    double distance_m; /* along the chord: within a city, the same as along the ground */
};

struct vicinity {
    struct spot *spots;
    size_t count;
};

struct spot spot_of(struct point point, size_t item);

/* Reorders the spots, and borrows them. */
struct vicinity vicinity_of(struct spot *spots, size_t count);

/* Up to `limit` within the radius, nearest first, ties to the lowest item. Returns how many. */
size_t vicinity_nearest(struct vicinity vicinity, struct spot centre, double radius_m, size_t limit,
                        struct neighbour *found);
