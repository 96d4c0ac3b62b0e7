/* A trip that wants an offer, and the cars that might take it. Times are in seconds from now. */
#pragma once

#include "api/domain/city.h"
#include "api/domain/search_terms.h"
#include "core/matching/itinerary.h"

struct candidate {
    struct car *car;
    double distance_m;

    bool is_queued; /* its turn has come, so it is the only one */
    bool is_shared; /* it was found as having stops */
    bool feasible, chosen;
    struct insertion insertion; /* if feasible */
};

struct waiter {
    const char *id;
    int product;
    struct place pickup, dropoff;
    struct needs needs;
    struct dispatch_rules dispatch;
    struct pool_terms pool;
    struct delivery_terms delivery;
    double searched_s;
    double duration_s; /* of the direct way, as quoted */
    double ready_s; /* of the food, or of a rider who booked a time; below 0 once it is waiting */
    double patience_s;        /* after which no car at all is of use; INFINITY if it is not known */
    const char *city, *queue; /* the zone that serves it, if any */
    struct list excluded;
    struct list candidates; /* what its searches found, beginning with the nearest empty cars */
    bool has_cars_enough;   /* its rivals are many, but a further search found a car for each */
    double pause_s;         /* if it is not yet due, how long rounds may leave it out */
};

enum { WAITER_SEARCHES_MAX = 2 };

/* Whom to ask geo-svc for: empty cars, and then any that could be shared. Returns how many searches
 * there are. They borrow from the waiter. */
size_t waiter_searches(const struct waiter *waiter,
                       struct search_terms searches[static WAITER_SEARCHES_MAX]);

bool waiter_excludes(const struct waiter *waiter, const char *driver_id);

/* How many drivers are offered the trip at once, and how much of each one's room that takes. */
int64_t waiter_offers(const struct waiter *waiter);
int64_t waiter_offer_room(const struct waiter *waiter);

/* Whether it is time to call this car from the head of its queue. */
bool waiter_calls_now(const struct waiter *waiter, const struct car *head);

/* Works out which candidates could take the trip now, and at what cost. */
void waiter_weigh(struct waiter *waiter, struct travel_model *travel);
