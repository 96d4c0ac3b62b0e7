/* Points and boxes as a map stores them: in millionths of a degree, which is 11 cm. A map that
 * crosses the 180th meridian goes on counting past it, so that its longitudes never jump. */
#pragma once

#include <stdint.h>

#include "base/point.h"

#define MAP_STEPS_PER_DEGREE 1e6
#define METRES_PER_MAP_STEP (METRES_PER_DEGREE / MAP_STEPS_PER_DEGREE)

struct map_point {
    int32_t lat, lon;
};

struct map_box {
    struct map_point least, most;
};

static inline struct point map_point_degrees(struct map_point at)
{
    double lon = at.lon / MAP_STEPS_PER_DEGREE;
    return (struct point){ at.lat / MAP_STEPS_PER_DEGREE,
                           fabs(lon) > 180 ? lon - copysign(360, lon) : lon };
}

/* Converts a valid point, with the spelling of its longitude that lies nearest to the box. */
static inline struct map_point map_point_near(const struct map_box *box, struct point point)
{
    double middle = ((double)box->least.lon + box->most.lon) / 2 / MAP_STEPS_PER_DEGREE;
    double lon = point.lon + 360 * rint((middle - point.lon) / 360);
    return (struct map_point){ (int32_t)lrint(point.lat * MAP_STEPS_PER_DEGREE),
                               (int32_t)lrint(lon * MAP_STEPS_PER_DEGREE) };
}

static inline bool map_box_has(const struct map_box *box, struct map_point at)
{
    return at.lat >= box->least.lat && at.lat <= box->most.lat && at.lon >= box->least.lon &&
           at.lon <= box->most.lon;
}

/* A box that holds nothing, for map_box_add() to grow. */
#define MAP_BOX_EMPTY ((struct map_box){ { INT32_MAX, INT32_MAX }, { INT32_MIN, INT32_MIN } })

static inline void map_box_add(struct map_box *box, struct map_point at)
{
    box->least.lat = at.lat < box->least.lat ? at.lat : box->least.lat;
    box->least.lon = at.lon < box->least.lon ? at.lon : box->least.lon;
    box->most.lat = at.lat > box->most.lat ? at.lat : box->most.lat;
    box->most.lon = at.lon > box->most.lon ? at.lon : box->most.lon;
}

/* How much shorter a step of longitude is than one of latitude, at this point. */
static inline double map_point_lon_scale(struct map_point at)
{
    return cos(at.lat / MAP_STEPS_PER_DEGREE * RADIANS_PER_DEGREE);
}

static inline double map_point_distance_m(struct map_point from, struct map_point to)
{
    return point_distance_m(map_point_degrees(from), map_point_degrees(to));
}
