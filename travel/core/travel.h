/* The one interface to travel times, and the built-in estimate. */
#pragma once

#include <stddef.h>

#include "base/point.h"

/* Where a travel time came from, from the least trusted to the most. */
enum travel_source { SOURCE_ESTIMATE, SOURCE_OSRM, SOURCE_MAP, SOURCE_COUNT };
extern const char *const travel_sources[SOURCE_COUNT];

struct leg {
    double distance_m;
    double duration_s;
};

/* Estimates the drive from the straight-line distance alone, so it needs no map. */
struct leg travel_estimate(struct point from, struct point to);

/* The time that matching goes by where a map has no route. It ranks that car behind any that can
 * come, and rules it out of any promise, but still lets it be offered the trip, since the map may
 * be wrong. */
double travel_without_route_s(struct point from, struct point to);

/* The cars that are nearest in a straight line may all be across a river. Given the time of the
 * soonest and the distance of the furthest, this returns how far to look for one that would come
 * much sooner, or 0 if there is no need. Such a search asks for DEEP_SEARCH_CARS. */
double travel_deep_radius_m(double soonest_s, double furthest_m);
enum { DEEP_SEARCH_CARS = 96 };

/* The travel times from each of some points to each of some others. */
struct travel_table {
    struct point *sources, *destinations;
    size_t source_count, destination_count;
    /* A row for each source. A time is NAN if it is unknown, and INFINITY if there is no route. */
    double *durations_s;
};

struct place {
    struct point point;
    int node; /* used only by a travel model that is a street graph */
};

struct progress {
    struct place place;
    double took_s;
};

/* A source of travel times: the maps, OSRM's tables, the estimate, or the simulator's graph. A
 * model with data of its own has this as its first member. */
struct travel_model {
    double (*time_s)(struct travel_model *travel, struct place from, struct place to);
    size_t off_map_count; /* a model that has maps counts here the legs that were on none */
    /* For travel_advance(). It is NULL, or returns false, if the model has no streets there. */
    bool (*follow)(struct travel_model *travel, struct place from, struct place to, double for_s,
                   struct progress *progress);
};

extern struct travel_model estimated_travel;

/* Returns how far a car that leaves for a place has got after some seconds, or when it arrives if
 * that is sooner. Without streets to follow, it goes in a straight line. */
struct progress travel_advance(struct travel_model *travel, struct place from, struct place to,
                               double for_s);
