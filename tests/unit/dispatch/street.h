/* A town of one street, on which times are easy to work out: a place is a number of seconds. */
#pragma once

#include "travel/core/travel.h"

static inline struct place street_place(int at_s)
{
    const double speed_mps = 10;
    return (struct place){ { 40 + at_s * speed_mps / METRES_PER_DEGREE, 10 }, at_s };
}

static inline double street_time_s(struct travel_model *travel, struct place from, struct place to)
{
    return fabs((double)from.node - to.node);
}

static struct travel_model street = { street_time_s };
