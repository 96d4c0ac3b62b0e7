/* How far and how long by road. Every travel time comes through here. */
#pragma once

#include "base/point.h"

struct leg {
    double distance_m;
    double duration_s;
};

/* From the straight line alone, so it needs no map. */
struct leg travel_estimate(struct point from, struct point to);

struct place {
    struct point point;
    int node; /* for roads that are a graph */
};

/* A source of travel times. One that needs more than this begins with it. */
struct travel_model {
    double (*time_s)(struct travel_model *travel, struct place from, struct place to);
};

extern struct travel_model estimated_travel;
