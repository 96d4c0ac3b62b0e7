/* A zone's settings, which geo-svc keeps and dispatch-svc prices by. */
#pragma once

#include "api/schema.h"

enum { ZONE_ID_MAX = 40 };

/* The most drivers who may wait in the queue of one airport or rank. */
enum { ZONE_QUEUE_MAX = 1000 };

enum zone_kind { ZONE_AIRPORT, ZONE_RANK, ZONE_NO_PICKUP, ZONE_AREA };

/* Money is in the minor unit of the city's currency. An amount of 0 means that there is no such
 * charge. */
struct zone_terms {
    const char *id, *name;
    int kind;
    int64_t surcharge, dropoff_surcharge;
    int64_t flat_fare;
    /* The flat fare applies when the ride's other end is in this zone, or, if this is NULL,
     * anywhere in the city. */
    const char *flat_fare_zone;
    int64_t grace_s; /* how long a queued driver may be away or silent */
};

extern const char *const zone_kinds[];

/* The rows that geo-svc's schema of a zone shares with zone_terms_schema. */
#define ZONE_TERMS_FIELDS                                                              \
    FIELD(struct zone_terms, name, .max = 200),                                        \
        FIELD(struct zone_terms, kind, .choices = zone_kinds),                         \
        DEFAULTED(struct zone_terms, surcharge, 0, 0, 1e9),                            \
        DEFAULTED(struct zone_terms, dropoff_surcharge, 0, 0, 1e9),                    \
        DEFAULTED(struct zone_terms, flat_fare, 0, 0, 1e12),                           \
        FIELD(struct zone_terms, flat_fare_zone, .optional = true, .max = ZONE_ID_MAX, \
              .check = slug_check),                                                    \
        DEFAULTED(struct zone_terms, grace_s, 300, 1, 3600)

extern const struct schema zone_terms_schema;

static inline bool zone_has_queue(const struct zone_terms *zone)
{
    return zone->kind == ZONE_AIRPORT || zone->kind == ZONE_RANK;
}
