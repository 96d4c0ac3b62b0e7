/* How a fleet of simulated drivers behaves, and what it counts. */
#pragma once

#include <stdbool.h>

#include "fleet/path.h"

/* The least and the most time that a drive may take. */
struct duration_range {
    int64_t least_ms, most_ms;
};

/* How often drivers let riders down. Each is a probability from 0 to 1. */
struct failure_rates {
    double decline, ignore;   /* for each offer */
    double cancel, go_silent; /* for each drive to a pickup */
};

struct fleet_config {
    const char *name; /* its drivers are NAME-driver-1 and so on */
    size_t size;
    GRand *random;
    struct point (*place)(GRand *random); /* picks a place to start at, or to cruise to */
    bool follows_streets; /* cars ask the service for routes, and otherwise drive straight */
    double (*drive_s)(double length_m); /* must not fall as the length grows */

    /* The speed of idle cars. If it is 0 they do not cruise, and follow advice at their driving
     * speed. */
    double cruise_mps;
    struct duration_range approach, ride; /* cars change speed to keep within these */
    int64_t report_ms, boarding_ms;
    int64_t no_show_ms; /* spent waiting for a rider who does not come */
    int64_t silence_ms; /* how long a phone that goes silent stays so */
    struct failure_rates failure_rates;
};

struct fleet_counts {
    size_t on_road; /* cars whose first report has been taken */
    size_t busy;
    size_t offers, declined, ignored, canceled, silences, advices;
};
