/* Simulated drivers, who report, answer offers, and follow stops and advice. Times are real. */
#pragma once

#include "fleet/path.h"

struct span {
    int64_t least_ms, most_ms;
};

/* How often drivers let people down, each as a chance from 0 to 1. */
struct habits {
    double decline, ignore;   /* of an offer */
    double cancel, go_silent; /* on the way to a pickup */
};

struct fleet_plan {
    const char *name; /* its drivers are NAME-driver-1 and so on */
    size_t size;
    GRand *random;
    struct point (*place)(GRand *random); /* to start at, or to cruise to */
    GArray *(*route)(struct point from, struct point to);
    double (*drive_s)(double length_m); /* which never falls as the length grows */

    double cruise_mps; /* or 0, for idle cars that move only on advice, and then as they drive */
    struct span approach, ride; /* cars change speed to keep within these */
    int64_t report_ms, boarding_ms;
    int64_t no_show_ms; /* spent waiting for a rider who does not come */
    int64_t silence_ms; /* for which a phone stays dead */
    struct habits habits;
};

struct fleet_counts {
    size_t on_road; /* cars whose first report has been taken */
    size_t busy;
    size_t offers, declined, ignored, canceled, silences, advices;
};

struct fleet *fleet_start(const struct fleet_plan *plan);
const struct fleet_counts *fleet_counts(const struct fleet *fleet);

/* Drives that would go on past this time on the steady clock end then. Set it ahead of them. */
void fleet_close_at(struct fleet *fleet, int64_t steady_ms);

/* Takes every driver offline, by client_await(). */
void fleet_sign_off(struct fleet *fleet);
