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

/* The same, from searches that have been made already. */
struct road_route *road_route_between(const struct road_metric *metric,
                                      const struct search_space *origin,
                                      const struct search_space *destination, struct arena *arena);

/* Returns where a car on the route is after some seconds. */
struct point road_route_point_after(const struct road_metric *metric,
                                    const struct road_route *route, double time_s);

/* Returns the route's line in the encoded polyline format, for g_free(). */
char *road_route_polyline(const struct roads *roads, const struct road_route *route);
