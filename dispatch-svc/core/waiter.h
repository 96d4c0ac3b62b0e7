/* A trip that wants an offer, and the cars that might take it. Times are in seconds from now. */
#pragma once

#include "api/city.h"
#include "api/search_terms.h"
#include "core/itinerary.h"

struct candidate {
    struct car *car;
    double distance_m;

    bool is_queued; /* its turn has come, so it is the only one */
    bool feasible, chosen;
    struct placing placing; /* if feasible */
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
    struct list candidates; /* what its searches found: empty cars first, each kind nearest first */
};

enum { WAITER_SEARCHES_MAX = 2 };

/* Whom to ask geo-svc for: empty cars, and then any that could be shared. Returns how many searches
 * there are. They borrow from the waiter. */
size_t waiter_searches(const struct waiter *waiter,
                       struct search_terms searches[static WAITER_SEARCHES_MAX]);

/* Works out which candidates could take the trip now, and at what cost. */
void waiter_weigh(struct waiter *waiter, struct roads *roads);
