/* Decides who is offered what in one round. No I/O, no clock. */
#pragma once

#include "api/city.h"
#include "api/search_terms.h"

struct candidate {
    const char *id;
    double lat, lon, distance_m;
    bool chosen;
};

/* A trip that wants an offer. */
struct waiter {
    const char *id;
    struct point pickup;
    struct needs needs;
    struct dispatch_rules dispatch;
    double searched_s;
    struct list excluded;
    struct list candidates; /* nearest first */
};

/* Whom to ask geo-svc for. It borrows from the waiter. */
struct search_terms waiter_search(const struct waiter *waiter);

/* A policy marks the candidates who are to get an offer. Waiters come oldest first. A driver
 * chosen for a direct trip must be chosen for no other. */
typedef void match_policy(struct waiter *waiters, size_t count);

match_policy match_nearest_first;
