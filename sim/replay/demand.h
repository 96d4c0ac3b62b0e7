/* Turns recorded trips into what people book. The seed alone decides, whatever the policy. */
#pragma once

#include "fleet/rider.h"

/* Seconds of the recorded day from an order to its food. */
enum { PREPARATION_LEAST_S = 5 * 60, PREPARATION_MOST_S = 20 * 60 };

void demand_open(void);

/* Ask for each trip once, in order, when its time has come. */
struct journey demand_journey(size_t index);

/* The pickup of any trip. */
struct point demand_place(GRand *random);
