/* Measures a ride's distance and time from its trail. The trail may not cover the ride, since a
 * phone's GPS can start late, stop early, or never work at all. */
#pragma once

#include "core/trails/trail.h"

/* A ride as it was quoted, and the time from its start to its end. */
struct booked_ride {
    struct point pickup, dropoff;
    int64_t distance_m, duration_s;
    struct span span;
};

enum { TRAIL_GAPS_MAX = 200 };

/* A stretch of a ride that has no fixes. */
struct trail_gap {
    struct point from, to;
    double distance_m, duration_s; /* by the city's map, or 0 if it has not been asked */
    bool is_used;                  /* whether the measure went by that route */
};

struct measure {
    double seen_m;          /* along the trail */
    double filled_m;        /* where there is no trail: by the map, or with the help of the quote */
    double duration_s;      /* the span's, less what passed after the ride must have been over */
    double short_m;         /* from where the ride ended to its drop-off, as the crow flies */
    struct point last_seen; /* the pickup, if there is no fix at all */
    bool has_trail;         /* there are two fixes or more */
    bool is_partial;
    bool ends_silent; /* so long that more fixes may still be coming */
};

/* `fixes` are those of the ride's span and perhaps later ones, in any order and of any quality. On
 * return they are the filtered path.
 *
 * `gaps` has the struct trail_gap whose routes are known, and gains those that are not. So a caller
 * with a map measures once, finds the routes, and measures again. */
struct measure ride_measure(const struct booked_ride *ride, GArray *fixes, GArray *gaps);
