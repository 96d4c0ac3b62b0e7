/* What dispatch-svc asks of geo-svc: the nearest drivers who could take a ride. */
#pragma once

#include "api/domain/vehicle.h"

enum { SEARCH_LIMIT_MAX = 500, SEARCHES_MAX = 500 };

/* A driver may hold this many offers at once in grab or bid mode. A direct offer takes up all of
 * that room. dispatch-svc plans within this limit, and trips.driver_has_room() enforces it. */
enum { DRIVER_OFFERS_MAX = 5 };

/* Which drivers count, by the offers that they hold. */
enum offers_held { OFFERS_ANY, OFFERS_ROOM, OFFERS_NONE };

struct search_terms {
    struct point point;
    double radius_m;
    int64_t limit;
    struct needs needs;
    int offers;
    int joining; /* cars that carry this product and have room; a ride stands for empty ones */
    struct list excluded; /* of drivers' ids */
    /* Takes every driver to be at the centre of a cell 150 m across, so that no series of searches
     * on a rider's behalf can place one more finely. */
    bool blurred;
};

extern const struct schema search_terms_schema;
