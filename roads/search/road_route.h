/* The best route between two snapped points, lane by lane. */
#pragma once

#include "roads/search/search_space.h"

/* The part of a lane that a route drives: all of it, but for the first and the last. */
struct route_step {
    uint32_t lane;
    float share;
};

struct road_route {
    double distance_m, duration_s;
    struct street_spot ends[2];
    const struct route_step *steps;
    size_t step_count;
};

/* Returns NULL if there is no route. It lasts as long as the arena. */
struct road_route *road_route_find(const struct road_metric *metric, const struct snap *from,
                                   const struct snap *to, struct arena *arena);

/* Returns the route's line in the encoded polyline format, for g_free(). */
char *road_route_polyline(const struct roads *roads, const struct road_route *route);
