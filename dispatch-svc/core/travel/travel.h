/* The one interface to travel times, and the built-in estimate. */
#pragma once

#include "base/point.h"

struct leg {
    double distance_m;
    double duration_s;
};

/* Estimates the drive from the straight-line distance alone, so it needs no map. */
struct leg travel_estimate(struct point from, struct point to);

struct place {
    struct point point;
    int node; /* used only by a travel model that is a street graph */
};

/* A source of travel times: the estimate, OSRM's tables, or the simulator's street graph. A model
 * with data of its own has this as its first member. */
struct travel_model {
    double (*time_s)(struct travel_model *travel, struct place from, struct place to);
};

extern struct travel_model estimated_travel;
