/* What dispatch-svc asks of geo-svc: the nearest drivers who could take a ride. */
#pragma once

#include "api/domain/product.h"
#include "api/domain/vehicle.h"

enum { SEARCH_LIMIT_MAX = 500, SEARCHES_MAX = 500, SEARCH_EXCLUDED_MAX = 1000000 };

/* A driver may hold this many offers at once in grab or bid mode. A direct offer takes up all of
 * that room. dispatch-svc plans within this limit, and trips.driver_has_room() enforces it. */
enum { DRIVER_OFFERS_MAX = 5 };

/* Which drivers a search returns: all, those with room for another offer, or those who hold
 * none. */
enum offers_held { OFFERS_ANY, OFFERS_ROOM, OFFERS_NONE };

/* What an available car has aboard or ahead of it. The first few are the products: PRODUCT_RIDE
 * stands for nothing at all, and the others for shared trips. A car with its last ride has a rider
 * aboard and no next trip. Redis stores these numbers. */
extern const char *const carried_kinds[];
enum { CARRYING_LAST_RIDE = 3 };
G_STATIC_ASSERT((int)CARRYING_LAST_RIDE == PRODUCT_COUNT);

struct search_terms {
    struct point point;
    double radius_m;
    int64_t limit;
    struct needs needs;
    int offers;
    int joining;          /* finds only cars that carry this, which by default means empty ones */
    struct list excluded; /* the ids of drivers to leave out */
    /* Treats every driver as being at the centre of a cell 150 m across, so that no series of
     * searches by a rider can locate one more exactly. */
    bool blurred;
};

extern const struct schema search_terms_schema;
