/* The simulator's state: riders and cabs on a street graph, in virtual time. Times are in seconds
 * from the first request. */
#pragma once

#include "core/matching/match.h"
#include "simulate/city_streets.h"

enum { WAIT_MAX_S = 300, CAB_SEATS = 4, POSITION_AGE_MAX_S = 4 };

/* How a driver takes to offers and advice. */
struct habits {
    int answer_s;
    double declined, followed; /* the shares of offers declined, and of advice followed */
};

/* How well dispatch sees the world, and how well drivers do what it asks. */
struct conditions_of_work {
    bool estimated; /* dispatch has no map, and uses the built-in estimate */
    int position_age_s;
    const struct habits *habits; /* drivers take these in turn */
    size_t habit_count;
};

/* What can be switched off, to see what it is worth, by keeping from dispatch what it needs. */
enum mechanism {
    MECHANISM_NEXT_TRIP = 1,
    MECHANISM_PLANNING = 2,
    MECHANISM_PROJECTION = 4,
    MECHANISM_RECORD = 8,
    MECHANISM_SENIORITY = 16,
    MECHANISM_FOLLOW_UP = 32,
};

enum rider_state { RIDER_SEARCHING, RIDER_OFFERED, RIDER_AWAITING, RIDER_ABOARD, RIDER_GONE };

struct rider {
    const char *id;
    double requested_s;
    struct place pickup, dropoff;
    enum rider_state state;
    GPtrArray *declined_by; /* the ids of cabs */
    struct cab *cab;        /* the cab that accepted; still NULL at the end if unserved */
    double accepted_s, picked_up_s, dropped_off_s;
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
    int64_t made_s;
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
    struct point goal, advised_from;
    int goal_node;
    struct habits habits;
    struct driver record; /* of its answers */
    double free_since_s;
};

struct driving {
    double loaded_s, fetching_s, advised_s;
};

struct world {
    struct road_map *map;
    struct city_settings city;
    struct conditions_of_work conditions;
    unsigned without;             /* of enum mechanism */
    struct travel_model *travel;  /* the times that dispatch has */
    struct city_streets *streets; /* if those are its */
    int product;
    GRand *random;
    struct rider *riders;
    struct cab *cabs;
    size_t rider_count, cab_count;
    struct rider *history; /* another day's requests, by this day's clock */
    size_t history_count;

    int64_t now_s;
    size_t oldest, requested; /* riders from `oldest` up to `requested` may still be waiting */
    size_t gone;
    struct driving driving;
    GArray *rounds_ms; /* the CPU time of each round, or NULL if that is not wanted */
};

static inline struct place planned_stop_place(struct planned_stop planned)
{
    return planned.is_pickup ? planned.rider->pickup : planned.rider->dropoff;
}
