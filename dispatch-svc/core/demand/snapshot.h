/* A city's supply and demand at one moment: what surge and rebalancing are computed from. */
#pragma once

#include "api/domain/city.h"
#include "travel/core/travel.h"

/* The most idle cars and pickups in one snapshot. A larger city is sampled. */
enum { IDLE_CARS_MAX = 10000, PICKUPS_MAX = 10000 };

/* Where a ride was recently requested, whether or not it was served. */
struct pickup {
    struct place place;
    double age_s;
};

/* Where and when a car with somebody aboard will make its last stop, and so become free. */
struct arrival {
    struct place place;
    double in_s; /* below 0 if it is overdue */
};

struct idle_car {
    const char *id;
    struct place place;
    /* On input, the advice in force. rebalance_advise() replaces it with the new advice. */
    bool advised;
    struct point goal;
    struct point advised_from; /* where it was when it was last advised */
};

struct demand_snapshot {
    struct list idle_cars, pickups, arrivals;
    double window_s; /* how far back the pickups go */
    struct travel_model *travel;
    double travel_factor;
    /* One week's worth of the pickups that the coming window had in earlier weeks, without ages. */
    struct list usual;
};
