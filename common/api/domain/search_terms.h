/* What dispatch-svc asks of geo-svc: the nearest drivers who could take a ride. */
#pragma once

#include "api/domain/vehicle.h"

enum { SEARCH_LIMIT_MAX = 500, SEARCHES_MAX = 500, SEARCH_EXCLUDED_MAX = 1000000 };

/* A driver may hold this many offers at once in grab or bid mode. A direct offer takes up all of
 * that room. dispatch-svc plans within this limit, and trips.driver_has_room() enforces it. */
enum { DRIVER_OFFERS_MAX = 5 };

/* Which drivers a search returns: all, those with room for another offer, or those who hold
 * none. */
enum offers_held { OFFERS_ANY, OFFERS_ROOM, OFFERS_NONE };

struct search_terms {
    struct point point;
    double radius_m;
    int64_t limit;
    struct needs needs;
    int offers;
    /* A shared product finds cars that already carry it and have room. PRODUCT_RIDE finds empty
     * cars. */
    int joining;
    struct list excluded; /* the ids of drivers to leave out */
    /* Treats every driver as being at the centre of a cell 150 m across, so that no series of
     * searches by a rider can locate one more exactly. */
    bool blurred;
};

extern const struct schema search_terms_schema;
