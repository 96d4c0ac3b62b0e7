/* A path: an array of at least one struct point, joined by straight lines. */
#pragma once

#include <glib.h>

#include "base/point.h"

struct pose {
    struct point point;
    double heading_deg;
};

GArray *path_new(struct point start);
GArray *path_straight(struct point from, struct point to);
double path_length_m(const GArray *path);

/* Returns the position and heading after `distance_m`, or at the end if the path is shorter. */
struct pose path_pose(const GArray *path, double distance_m);
