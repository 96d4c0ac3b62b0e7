/* Turns recorded trips into what riders book. The result depends only on the seed, so that two
 * policies can be compared on the same demand. */
#pragma once

#include "fleet/rider.h"

/* How long food takes to prepare, in seconds of the recorded day. */
enum { PREPARATION_LEAST_S = 5 * 60, PREPARATION_MOST_S = 20 * 60 };

void bookings_init(void);

/* Returns the booking for a recorded trip. Call it once for each trip, in order, when its time
 * comes. */
struct booking_plan bookings_plan(size_t index);

/* Returns the pickup of a random trip. */
struct point bookings_random_pickup(GRand *random);
