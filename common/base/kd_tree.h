/* A k-d tree, which finds the nearest of a fixed set of points by straight-line distance. */
#pragma once

#include <stddef.h>

#include "base/point.h"

/* A numbered point in three dimensions, in metres from the Earth's centre, so that the poles and
 * the 180th meridian need no special care. */
struct kd_point {
    double at[3];
    size_t item;
    int axis; /* the axis on which it splits its subtree */
};

struct neighbour {
    size_t item;
    double distance_m; /* along the chord: within a city, the same as along the ground */
};

struct kd_tree {
    struct kd_point *points;
    size_t count;
};

struct kd_point kd_point_at(struct point position, size_t item);

/* Builds the tree in place: it reorders the points, and keeps pointing at them. */
struct kd_tree kd_tree_build(struct kd_point *points, size_t count);

/* Finds up to `limit` points within the radius, and returns their number. They come nearest first,
 * and ties go to the lowest item. */
size_t kd_tree_nearest(struct kd_tree tree, struct kd_point centre, double radius_m, size_t limit,
                       struct neighbour *found);
