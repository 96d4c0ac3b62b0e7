/* Checks a point's range, and measures distance by the haversine formula. */
#include "base/point.h"

bool point_is_valid(struct point point)
{
    return fabs(point.lat) <= 90 && fabs(point.lon) <= 180;
}

double point_distance_m(struct point from, struct point to)
{
    double north = sin((to.lat - from.lat) * RADIANS_PER_DEGREE / 2);
    double east = sin((to.lon - from.lon) * RADIANS_PER_DEGREE / 2);
    double shrink = cos(from.lat * RADIANS_PER_DEGREE) * cos(to.lat * RADIANS_PER_DEGREE);
    return 2 * EARTH_RADIUS_M * asin(sqrt(fmin(1, north * north + shrink * east * east)));
}
