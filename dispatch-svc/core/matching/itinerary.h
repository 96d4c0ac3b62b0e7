/* A car's list of stops, and where one more trip fits into it. Times are in seconds from now. */
#pragma once

#include "api/domain/product.h"
#include "core/travel/travel.h"

struct stop {
    const char *trip_id;
    struct place place;
    int64_t load;   /* the seats or orders that get on; below 0 at a drop-off */
    double ready_s; /* the car waits here until then */
    double due_s;   /* the promise, or INFINITY */
    double ride_s;  /* at a drop-off whose pickup is in the list: the promised time between them */
};

struct car {
    const char *id;
    size_t index; /* among the round's cars */
    struct place place;
    double lead_s; /* until it can set off from there */
    int64_t capacity;
    int64_t stops_version;
    struct list stops;
    int64_t dealt_room; /* of its room for offers; see core/party.c */
};

/* What is asked of a car. */
struct errand {
    struct stop pickup, dropoff;
    double answer_s;    /* promises must hold even if the driver accepts this late */
    double wait_weight; /* from 0 to 1: how far the wait counts in the cost, against the driving */
    struct roads *roads;
    double travel_factor;
    int64_t company_max; /* the most load that it may be carried with, itself included; 0 for any */
};

struct placing {
    size_t pickup_index, dropoff_index; /* in the new list */
    double arrival_s;                   /* at the pickup, if the driver accepts at once */
    double cost_s;
};

/* The cheapest way to add the errand's two stops that keeps the load within capacity everywhere,
 * and every promise. A promise that is lost already may get no worse. False if there is none. */
bool itinerary_place(const struct car *car, const struct errand *errand, struct placing *placing);

/* The way that an empty car would do it. It is taken to set off in time to wait for nothing, so its
 * cost is the drive to the pickup, and far more for each second by which it misses a promise. */
struct placing itinerary_begin(const struct car *car, const struct errand *errand);
