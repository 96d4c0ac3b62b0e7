/* A car's list of stops, and the cheapest way to insert one more trip into it. This is the
 * insertion heuristic behind pooled rides and batched deliveries. Times are in seconds from now. */
#pragma once

#include "api/domain/product.h"
#include "travel/core/travel.h"

struct stop {
    const char *trip_id;
    struct place place;
    int64_t load;   /* the seats or orders that get on; negative at a drop-off */
    double ready_s; /* a car that comes earlier waits here until then */
    double due_s;   /* the latest time promised for this stop, or INFINITY */
    /* at a drop-off: the longest time promised since its pickup, if that is listed */
    double ride_s;
    /* at a drop-off: the most load aboard with this trip, or 0 to go by the car's capacity */
    int64_t load_max;
};

struct car {
    const char *id;
    size_t index; /* its number among the round's cars, from 0 */
    struct place place;
    double lead_s;    /* how long until it can set off from that place */
    int64_t capacity; /* its seats */
    int64_t stops_version;
    struct list stops;
    int64_t reserved_slots; /* its offer slots that rival trips have reserved in this round */
};

/* The trip that is to be inserted, and how to measure what it costs. */
struct new_trip {
    struct stop pickup, dropoff;
    double answer_s;    /* promises must hold even if the driver accepts this late */
    double wait_weight; /* from 0 to 1: the weight of the rider's wait against the added driving */
    struct travel_model *travel;
    double travel_factor;
};

/* Where a trip's two stops go in a car's list. */
struct insertion {
    size_t pickup_index, dropoff_index; /* in the new list */
    double arrival_s;                   /* at the pickup, if the driver accepts at once */
    double cost_s;
};

/* Finds the cheapest insertion that keeps the load within capacity at every stop, and keeps every
 * promise. A promise that is already broken may get no worse. Returns false if there is none. */
bool itinerary_insert(const struct car *car, const struct new_trip *new_trip,
                      struct insertion *insertion);

/* Returns the insertion into an empty car. The cost is the drive to the pickup, plus a heavy
 * penalty for each second by which a promise is missed. Waiting at the pickup costs nothing, since
 * the car can set off later. */
struct insertion itinerary_start(const struct car *car, const struct new_trip *new_trip);
