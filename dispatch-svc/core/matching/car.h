/* A car as one matching round sees it: where it is, the stops ahead of it, and what is known of its
 * driver. Times are in seconds from now. */
#pragma once

#include "api/domain/product.h"
#include "travel/core/travel.h"

struct stop {
    const char *trip_id;
    struct place place;
    int64_t load;   /* the seats or orders that get on; negative at a drop-off */
    double ready_s; /* a car that comes earlier waits here until then */
    double due_s;   /* the latest time promised for this stop, or INFINITY */
    /* at a drop-off: the longest time promised since its pickup, if that is listed */
    double ride_s;
    /* at a drop-off: the most load aboard with this trip, or 0 to go by the car's capacity */
    int64_t load_max;
};

/* A ride booked ahead, for which the driver is reserved. */
struct reservation {
    const char *trip_id; /* NULL if there is none */
    struct place place;
    double in_s;
};

/* All zeros stand for a newcomer of whom nothing is known. */
struct driver {
    double idle_s; /* how long they have been waiting for a trip */
    /* Their answers to direct offers, as sums in which the older ones count for less. */
    double offers, accepted, answer_s;
    bool is_going_home;
    struct point home;
    struct reservation booking;
};

struct car {
    const char *id;
    size_t index; /* its number among the round's cars, from 0 */
    struct place place;
    double lead_s;    /* how long until it can set off from that place */
    int64_t capacity; /* its seats */
    int64_t stops_version;
    struct list stops;
    int product;            /* of its stops, if it has any */
    int64_t reserved_slots; /* its offer slots that rival trips have reserved in this round */

    double fix_age_s;    /* how long ago it was at its place */
    bool follows_advice; /* it is idle, and driving to `goal` */
    struct place goal;
    struct driver driver;
};
