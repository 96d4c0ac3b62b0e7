/* Points on the Earth, which is taken to be a sphere, and the distance between them. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define EARTH_RADIUS_M 6371008.8
#define RADIANS_PER_DEGREE (M_PI / 180)
#define METRES_PER_DEGREE (EARTH_RADIUS_M * RADIANS_PER_DEGREE)

struct point {
    double lat;
    double lon;
};

/* Whether both coordinates are in range. NaN is not. */
bool point_is_valid(struct point point);

/* Returns the great-circle distance. */
double point_distance_m(struct point from, struct point to);

/* Returns the point that is a share of the way along the straight line, for points that are near.
 */
static inline struct point point_towards(struct point from, struct point to, double share)
{
    double lon = from.lon + share * remainder(to.lon - from.lon, 360);
    return (struct point){ from.lat + share * (to.lat - from.lat), remainder(lon, 360) };
}

/* A GPS receiver reports 0, 0 before it has found its position, so that point is never believed. */
static inline bool point_is_null_island(struct point point)
{
    return point.lat == 0 && point.lon == 0;
}
