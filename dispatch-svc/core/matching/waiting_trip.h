/* A trip that is waiting for a driver, and the cars that might take it. Times are in seconds from
 * now. */
#pragma once

#include "api/domain/city.h"
#include "api/domain/search_terms.h"
#include "core/matching/itinerary.h"

struct candidate {
    struct car *car;
    double distance_m;

    bool is_queued; /* it is next in the queue that serves the pickup */
    bool is_shared; /* it came from the search for cars that already have stops */
    /* The round's results: whether the car could take the trip now, and whether it gets an
     * offer. */
    bool feasible, chosen;
    struct insertion insertion; /* where the trip goes among its stops, and the cost; if feasible */
};

struct waiting_trip {
    const char *id;
    int product;
    struct place pickup, dropoff;
    struct needs needs;
    struct dispatch_rules dispatch;
    struct pool_terms pool;
    struct delivery_terms delivery;
    /* How long the trip has been waiting for a driver. */
    double searched_s;
    double duration_s; /* of the direct route, as quoted */
    /* When the food is ready, or a rider's booked time. It is negative once that has passed. */
    double ready_s;
    /* A car that would arrive later than this is of no use. INFINITY if there is no such limit. */
    double patience_s;
    const char *city, *queue; /* `queue` is the zone whose queue serves the pickup, or NULL */
    /* The ids of the drivers who must not be offered this trip. */
    struct list excluded;
    struct list candidates; /* of struct candidate, beginning with the nearest empty cars */
    bool has_enough_cars;   /* it has many rivals, but there is a car for each of them */
    bool is_timed_by_map;   /* no time that its candidates' costs needed was off the maps */
    double pause_s;         /* if it is not yet due, how long rounds may skip it */
    double deep_radius_m;   /* above 0 once waiting_trip_deepen_search() has returned true */
};

enum { TRIP_SEARCHES_MAX = 2 };

/* Fills in the searches to ask geo-svc for, and returns their number. The first is for empty cars.
 * A pooled ride or a delivery has a second, for cars that it could share. The searches point into
 * the trip. */
size_t waiting_trip_searches(const struct waiting_trip *trip,
                             struct search_terms searches[static TRIP_SEARCHES_MAX]);

bool waiting_trip_excludes(const struct waiting_trip *trip, const char *driver_id);

/* How many drivers are offered the trip at once, and how many of each driver's offer slots that
 * fills. */
int64_t waiting_trip_offer_count(const struct waiting_trip *trip);
int64_t waiting_trip_offer_slots(const struct waiting_trip *trip);

/* Returns the trip's two stops, with what its product promises as limits on their times. */
struct new_trip waiting_trip_promises(const struct waiting_trip *trip, struct travel_model *travel);

/* Whether it is time to offer the trip to this car, which is at the head of the trip's queue. A
 * booked ride or an order may not be due yet. */
bool waiting_trip_is_due_for(const struct waiting_trip *trip, const struct car *head);

/* Works out which candidates could take the trip now, and at what cost. Also sets `pause_s`. */
void waiting_trip_cost_candidates(struct waiting_trip *trip, struct travel_model *travel);

/* After costing: whether its candidates are so far by road that a sooner car may lie beyond them.
 * If so, its next search looks for that. */
bool waiting_trip_deepen_search(struct waiting_trip *trip);
