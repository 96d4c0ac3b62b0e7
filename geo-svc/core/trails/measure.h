/* What a ride comes to when its trail may not cover it: a phone's GPS can start late, stop early,
 * or never work at all. */
#pragma once

#include "core/trails/trail.h"

/* A ride as it was quoted, and the time from its start to its end. */
struct booked_ride {
    struct point pickup, dropoff;
    int64_t distance_m, duration_s;
    struct span span;
};

struct measure {
    double seen_m;          /* along the trail */
    double filled_m;        /* where there is no trail, by the quote */
    double duration_s;      /* the span's, less what passed after the ride must have been over */
    double short_m;         /* from where the ride ended to its drop-off, as the crow flies */
    struct point last_seen; /* the pickup, if there is no fix at all */
    bool has_trail;         /* of two fixes or more */
    bool is_partial;
    bool ends_silent; /* for long enough that more fixes may be on their way */
};

/* `fixes` are those of the span, and perhaps later ones, in any order and of any quality. It leaves
 * the way in them. */
struct measure ride_measure(const struct booked_ride *ride, GArray *fixes);
