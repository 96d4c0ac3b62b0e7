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

static inline bool street_follow(struct travel_model *travel, struct place from, struct place to,
                                 double for_s, struct progress *progress)
{
    int step_s = CLAMP(to.node - from.node, -(int)for_s, (int)for_s);
    *progress = (struct progress){ street_place(from.node + step_s), abs(step_s) };
    return true;
}

static struct travel_model street = { street_time_s, .follow = street_follow };
