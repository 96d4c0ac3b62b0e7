/* Places on a spherical Earth, and the distance between them. */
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

/* False for NaN too. */
bool point_is_valid(struct point point);

/* Along the great circle. */
double point_distance_m(struct point from, struct point to);

/* 0, 0 is what a receiver says before it has found itself. */
static inline bool point_is_null_island(struct point point)
{
    return point.lat == 0 && point.lon == 0;
}
