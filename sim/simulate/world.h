/* The simulator's state: riders and cabs on a street graph, in virtual time. Times are in seconds
 * from the first request. */
#pragma once

#include "core/matching/match.h"
#include "simulate/road_map.h"

enum { WAIT_MAX_S = 300, CAB_SEATS = 4, POSITION_AGE_MAX_S = 4 };

/* How well dispatch sees the world, and how well drivers do what it asks. */
struct conditions {
    bool estimated; /* dispatch uses the built-in estimate, and not the graph's times */
    int position_age_s, answer_s;
    double declined, followed; /* the shares of offers declined, and of advice followed */
};

enum rider_state { RIDER_SEARCHING, RIDER_OFFERED, RIDER_AWAITING, RIDER_ABOARD, RIDER_GONE };

struct rider {
    const char *id;
    double requested_s;
    struct place pickup, dropoff;
    enum rider_state state;
    GSList *declined_by; /* of struct cab */
    struct cab *cab;     /* the cab that accepted; still NULL at the end if unserved */
    double picked_up_s, dropped_off_s;
};

struct planned_stop {
    struct rider *rider;
    bool is_pickup;
};

/* A cab's stops, in order. The version rises with each change, which voids any offer planned before
 * it. */
struct plan {
    struct planned_stop stops[STOPS_MAX];
    size_t count;
    int64_t version;
};

struct offer {
    struct rider *rider; /* NULL for none */
    struct insertion insertion;
    int64_t plan_version;
    double answered_s;
};

struct cab {
    const char *id;
    int node, last_node; /* the end and the start of its edge; it can turn only at the end */
    double arrives_s, left_s;
    struct point trail[POSITION_AGE_MAX_S + 1]; /* its recent positions, one a second, in a ring */
    struct plan plan;
    int aboard;
    struct offer offer;
    bool advised, follows;
    struct point goal;
    int goal_node;
};

struct driving {
    double loaded_s, fetching_s, advised_s;
};

struct world {
    struct road_map *map;
    struct city_settings city;
    struct conditions conditions;
    int product;
    GRand *random;
    struct rider *riders;
    struct cab *cabs;
    size_t rider_count, cab_count;

    int64_t now_s;
    size_t oldest, requested; /* riders from `oldest` up to `requested` may still be waiting */
    size_t gone;
    struct driving driving;
};

/* Returns the travel times that dispatch has. */
static inline struct travel_model *world_travel_model(const struct world *world)
{
    return world->conditions.estimated ? &estimated_travel : &world->map->travel;
}

static inline struct place planned_stop_place(struct planned_stop planned)
{
    return planned.is_pickup ? planned.rider->pickup : planned.rider->dropoff;
}
