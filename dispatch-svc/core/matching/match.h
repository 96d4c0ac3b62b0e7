/* Decides who is offered what in one round. No I/O, no clock. */
#pragma once

#include "core/matching/waiter.h"

struct round {
    struct waiter *waiters; /* oldest first */
    size_t waiter_count;
    size_t car_count; /* above every car's index */
    struct travel_model *travel;
};

/* Marks the candidates who are to get an offer, each waiter by its own mode and policy. A car that
 * is chosen for a direct trip is chosen for no other. It may be run again on the same round. */
void match_round(const struct round *round);
