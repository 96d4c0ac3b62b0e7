/* A car's list of stops, and the cheapest way to insert one more trip into it. This is the
 * insertion heuristic behind pooled rides and batched deliveries. Times are in seconds from now. */
#pragma once

#include "core/matching/car.h"

/* The trip that is to be inserted, and how to measure what it costs. */
struct new_trip {
    struct stop pickup, dropoff;
    double answer_s;    /* promises must hold even if the driver accepts this late */
    double wait_weight; /* from 0 to 1: the weight of the rider's wait against the added driving */
    struct travel_model *travel;
    double travel_factor;
    double delay_weight; /* of the time that riders spend in the car beyond what they would have */
    double duration_s;   /* of its direct route, as quoted */
    double boarding_s;   /* how long the car stands at each door where it picks up */
};

/* Where a trip's two stops go in a car's list. */
struct insertion {
    size_t pickup_index, dropoff_index; /* in the new list */
    double arrival_s;                   /* at the pickup, if the driver accepts at once */
    double cost_s;
    double notice_s;        /* when the car leaves the stop before the pickup; 0 if there is none */
    double added_s, ends_s; /* the time that the trip adds, and when the new list ends */
};

/* Finds the cheapest insertion that keeps the load within capacity at every stop, and keeps every
 * promise. A promise that is already broken may get no worse. Returns false if there is none. */
bool itinerary_insert(const struct car *car, const struct new_trip *new_trip,
                      struct insertion *insertion);

/* Returns the insertion after all the car's stops, which is the only one for an empty car. The cost
 * is the time until the pickup, plus a heavy penalty for each second by which a promise is missed.
 * Waiting at the pickup costs nothing, since the car can set off later. */
struct insertion itinerary_append(const struct car *car, const struct new_trip *new_trip);
