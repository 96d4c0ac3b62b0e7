/* How far and how long by road. Every travel time comes through here. */
#pragma once

#include "base/point.h"

struct leg {
    double distance_m;
    double duration_s;
};

/* From the straight line alone, so it needs no map. */
struct leg travel_estimate(struct point from, struct point to);
