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
    bool is_shared; /* it came from a search for cars that already have stops */
    /* The round's results: whether the car could take the trip now, and whether it gets an
     * offer. */
    bool feasible, chosen;
    bool is_unwilling;          /* it is not feasible only because of its driver's wishes */
    struct insertion insertion; /* where the trip goes among its stops, and the cost; if feasible */
};

enum trip_search { SEARCH_FIRST, SEARCH_FINISHING, SEARCH_DEEPER };

struct held_verdict {
    double arrival_s; /* when the holder will now reach the pickup, or NAN if that is not known */
    bool is_given_up; /* the trip should go back to searching */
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
    const char *reserved; /* the driver who is reserved for a booking, or NULL */
    /* A trip with a holder has a driver already, and is in the round only to be watched over. The
     * rider was told to expect them at `promised_s`. */
    const char *holder;
    double promised_s;
    int64_t version;

    size_t round_size; /* how many trips share the round's time */
    enum trip_search next_search;
    double next_radius_m;      /* of any search but the first */
    struct list candidates;    /* of struct candidate, beginning with the nearest empty cars */
    bool has_enough_cars;      /* it has many rivals, but there is a car for each of them */
    bool is_kept_for_reserved; /* no other driver may have it yet */
    bool is_timed_by_map;      /* no time that its candidates' costs needed was off the maps */
    double pause_s;            /* if it is not yet due, how long rounds may skip it */
    struct held_verdict verdict;
};

bool waiting_trip_excludes(const struct waiting_trip *trip, const char *driver_id);

/* Adds those of the candidates whose cars the trip does not have yet. */
void waiting_trip_add_candidates(struct waiting_trip *trip, struct list found, struct arena *arena);

/* These return the candidate with that driver, and the first that is chosen; or else NULL. */
struct candidate *waiting_trip_candidate(const struct waiting_trip *trip, const char *driver_id);
struct candidate *waiting_trip_chosen(const struct waiting_trip *trip);

/* Whether the trip would share the candidate's car with others. */
static inline bool candidate_joins(const struct candidate *candidate,
                                   const struct waiting_trip *trip)
{
    return trip->product != PRODUCT_RIDE && candidate->car->stops.count > 0;
}

/* How many drivers are offered the trip at once, and how many of each driver's offer slots that
 * fills. */
int64_t waiting_trip_offer_count(const struct waiting_trip *trip);
int64_t waiting_trip_offer_slots(const struct waiting_trip *trip);

/* Whether it is a direct trip under the `assignment` policy, which weighs more than distance. */
bool waiting_trip_is_planned(const struct waiting_trip *trip);

/* Whether it may go to a driver who is still finishing another ride. */
bool waiting_trip_can_be_next(const struct waiting_trip *trip);

/* Whether its offer may be put off until its car needs to know, in case a better one turns up. */
bool waiting_trip_can_wait(const struct waiting_trip *trip);

/* Returns how long the rider has waited, or the food has been ready. */
double waiting_trip_waited_s(const struct waiting_trip *trip);

/* Returns the trip's two stops, with what its product promises as limits on their times. */
struct new_trip waiting_trip_promises(const struct waiting_trip *trip, struct travel_model *travel);

/* These return how long to wait before offering a booked ride or an order to a car that is
 * `drive_s` from the pickup, or that is at the head of its queue. It is due at 0 or less. */
double waiting_trip_slack_s(const struct waiting_trip *trip, double drive_s);
double waiting_trip_queue_slack_s(const struct waiting_trip *trip, const struct car *head);
