/* Plans sets of pooled riders, or of orders, into shared cars together. */
#pragma once

#include "core/matching/match.h"

/* Starts from the round's `chosen` candidates, which are at most one trip for each car, and changes
 * them for the trips that can wait. A car is still chosen for one trip at most: the first of its
 * group. `cars` are as for waiting_trip_cost_candidates(). */
void round_plan_groups(const struct round *round, const struct car *const *cars, int *slots_used);
