/* A path: an array of at least one struct point, joined by straight lines. */
#pragma once

#include <glib.h>

#include "base/point.h"

struct pose {
    struct point point;
    double heading_deg;
};

GArray *path_new(struct point start);

/* Returns the path from a point onto a route's polyline, along it, and on to `to` if that is far
 * from its end. With a NULL polyline the path is straight. */
GArray *path_along(struct point from, const char *polyline, struct point to);

double path_length_m(const GArray *path);

/* Returns the position and heading after `distance_m`, or at the end if the path is shorter. */
struct pose path_pose(const GArray *path, double distance_m);
