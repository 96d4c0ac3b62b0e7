/* A zone's settings, which geo-svc keeps and dispatch-svc prices by. */
#pragma once

#include "api/schema.h"

enum { ZONE_ID_MAX = 40 };

/* The most drivers who may wait in the queue of one airport or rank. */
enum { ZONE_QUEUE_MAX = 1000 };

enum zone_kind { ZONE_AIRPORT, ZONE_RANK, ZONE_NO_PICKUP, ZONE_AREA };

/* Money is in the minor unit of its city's currency, and 0 is none. */
struct zone_terms {
    const char *id, *name;
    int kind;
    int64_t surcharge, dropoff_surcharge;
    int64_t flat_fare;
    const char *flat_fare_zone; /* where the other end must be; without it, anywhere in the city */
    int64_t grace_s;            /* for which a queued driver may be away or silent */
};

extern const char *const zone_kinds[];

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
