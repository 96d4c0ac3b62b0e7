/* Advises idle cars where to wait, from recent demand. No I/O, no clock. */
#pragma once

#include "api/domain/city.h"
#include "core/travel/travel.h"

/* The most of each that one outlook takes in. A larger city is sampled. */
enum { IDLERS_MAX = 10000, PICKUPS_MAX = 10000 };

/* A driver is told only the centre of a geohash cell of this size, never somebody's doorstep. */
enum { ADVICE_PRECISION = 7 };

/* Where a ride was asked for, served or not. */
struct pickup {
    struct place place;
    double age_s;
};

/* Where a car with somebody aboard will make its last stop. */
struct arrival {
    struct place place;
    double in_s; /* below 0 if it is overdue */
};

struct idler {
    const char *id;
    struct place place;
    /* The advice in force, and afterwards the new advice. */
    bool advised;
    struct point goal;
};

struct survey {
    struct list idlers, pickups, arrivals;
    double window_s; /* which the pickups cover */
    struct travel_model *travel;
    double travel_factor;
};

void spread_advise(const struct survey *survey);
