/* Riders and cabs on a road graph, in virtual time. Times are seconds from the first request. */
#pragma once

#include "core/matching/match.h"
#include "simulate/graph.h"

enum { WAIT_MAX_S = 300, CAB_SEATS = 4, POSITION_AGE_MAX_S = 4 };

/* How well dispatch sees the world, and how well drivers heed it. */
struct conditions {
    bool estimated; /* it has the built-in estimate, and not the graph */
    int position_age_s, answer_s;
    double declined, followed; /* shares of offers, and of advice */
};

enum rider_state { RIDER_SEARCHING, RIDER_OFFERED, RIDER_AWAITING, RIDER_ABOARD, RIDER_GONE };

struct rider {
    const char *id;
    double requested_s;
    struct place pickup, dropoff;
    enum rider_state state;
    GSList *declined_by; /* of struct cab */
    struct cab *cab;     /* that accepted; NULL in the end if unserved */
    double picked_up_s, dropped_off_s;
};

struct call {
    struct rider *rider;
    bool is_pickup;
};

struct plan {
    struct call calls[STOPS_MAX];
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
    int node, last_node; /* the ends of its street: it can turn only at the first */
    double arrives_s, left_s;
    struct point trail[POSITION_AGE_MAX_S + 1]; /* where it was, by the second, in a ring */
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
    struct graph *graph;
    struct city_settings city;
    struct conditions conditions;
    int product;
    GRand *random;
    struct rider *riders;
    struct cab *cabs;
    size_t rider_count, cab_count;

    int64_t now_s;
    size_t oldest, requested; /* those from the one up to the other may still be waiting */
    size_t gone;
    struct driving driving;
};

/* Plays until every rider has arrived or given up. */
void world_run(struct world *world, struct arena *arena);

static inline struct travel_model *world_known_roads(const struct world *world)
{
    return world->conditions.estimated ? &estimated_travel : &world->graph->travel;
}

static inline struct place call_place(struct call call)
{
    return call.is_pickup ? call.rider->pickup : call.rider->dropoff;
}
