/* This copy's view of the queues at airports and ranks. PostgreSQL holds the real ones, and
 * membership.c keeps the view up to date. */
#pragma once

#include "cities/zone_index.h"

struct member {
    struct queue *queue;
    struct member *other; /* the same driver's place in another queue */
    char *driver;
    int64_t present_ms; /* when they were last known to be there, or on a trip */
};

struct queue {
    char *name;
    const char *city; /* interned */
    const char *zone;
    int64_t version;
    struct member *members; /* the head first */
    size_t length;
};

/* Returns the zone's queue, which is empty if this copy did not have it yet. */
struct queue *queue_of(const struct zone *zone);

/* Lists the queue of each zone that has one. They are valid until the first call after the zones
 * change. */
const GPtrArray *queues_list(void);

/* Returns the version up to which this copy has read the queues' changes. */
int64_t queues_version(void);

/* Applies the `queues` that geo.queues_since() gave when it was `asked` about that version. */
void queues_update(int64_t asked, const json_t *changed);

/* Returns the first of the driver's places, which `other` links together, or NULL. */
const struct member *driver_memberships(const char *driver);
struct member *queue_member(const char *name, const char *driver);

/* Returns a place as its driver is shown it: {city, zone, place, length}. */
json_t *member_json(const struct member *member);
