/* Guards against learning too much from too few people. */
#pragma once

#include <stdbool.h>

#include "roads/learning/learning.h"

/* The different people whose trips bear on a term, counted only until they are enough. */
struct witnesses {
    uint32_t riders[TERM_RIDERS_MIN], drivers[TERM_DRIVERS_MIN];
    uint8_t rider_count, driver_count;
};

void witnesses_add(struct witnesses *witnesses, const struct timed_trip *trip);

static inline bool witnesses_are_enough(const struct witnesses *witnesses)
{
    return witnesses->rider_count == TERM_RIDERS_MIN && witnesses->driver_count == TERM_DRIVERS_MIN;
}

/* Returns how much each trip may weigh, from 0 to 1, for g_free(). However many trips one rider,
 * one driver or one pair of places has, together they weigh only as much as a few. */
double *trips_trust(const struct timed_trip *trips, size_t count);
