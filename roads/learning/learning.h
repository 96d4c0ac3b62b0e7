/* Learns speeds from trips of which only the two ends and the times are known. It takes each trip
 * to have gone the quickest way, and finds the terms that best explain how long they all took. */
#pragma once

#include "roads/speeds/traffic.h"

/* No term is learned from fewer people than this. So nobody's own journeys can be read out of the
 * speeds, and no driver can set them alone. */
enum { TERM_RIDERS_MIN = 5, TERM_DRIVERS_MIN = 3 };

enum { LESSON_TRIPS_MAX = 20000 };

struct timed_trip {
    struct point pickup, dropoff;
    struct moment start;
    double duration_s;
    double driven_m;        /* 0 if it is not known */
    uint32_t driver, rider; /* numbers that tell people apart */
};

/* A batch of trips to learn from. */
struct lesson {
    const struct timed_trip *trips;
    size_t count;
    int64_t until_s;      /* no trip that ended shortly before this time is missing */
    double travel_factor; /* which will multiply whatever is learned, and so is taken out first */
};

enum trip_verdict { TRIP_USED, TRIP_OFF_MAP, TRIP_TOO_SHORT, TRIP_IMPLAUSIBLE, TRIP_VERDICTS };

/* Returns the speeds corrected by the trips, and counts what became of those. What the speeds held
 * before weighs as much as the trips that it came from, and slowly fades. `traffic` is any of the
 * city's: it gives the streets, and may save work. */
struct speeds *speeds_learn(const struct speeds *before, const struct traffic *traffic,
                            const struct lesson *lesson, size_t verdicts[static TRIP_VERDICTS]);
