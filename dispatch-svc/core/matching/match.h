/* Chooses which drivers are offered which trips in one matching round. */
#pragma once

#include "core/matching/waiting_trip.h"

struct round {
    struct waiting_trip *trips; /* oldest first */
    size_t trip_count;
    size_t car_count; /* every car's index is below this */
    struct travel_model *travel;
};

/* Sets `chosen` on each candidate who is to get an offer, following each trip's own mode and
 * policy. A car that is chosen for a direct trip is chosen for no other. Running it again on the
 * same round, with better travel times, starts afresh. */
void match_round(const struct round *round);
