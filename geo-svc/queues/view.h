/* This copy's view of the queues at airports and ranks. PostgreSQL has the truth. */
#pragma once

#include "cities/zone_index.h"

struct member {
    struct queue *queue;
    struct member *other; /* the same driver's, in another queue */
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

/* An empty one, if it is new. */
struct queue *queue_of(const struct zone *zone);

/* One for each zone that has a queue. They are valid until a call after the zones have changed. */
const GPtrArray *queues_list(void);

/* The version after which this copy has yet to read changes. */
int64_t queues_version(void);

/* Takes the `queues` of geo.queues_since(), which was asked about that version. */
void queues_update(int64_t asked, const json_t *changed);

const struct member *driver_memberships(const char *driver);
struct member *queue_member(const char *name, const char *driver);

/* {city, zone, place, length} */
json_t *member_json(const struct member *member);

/* For a driver without a trip who has reported from a city: they join any queue at that spot. */
void queues_note_position(const char *city, const char *driver, struct point point);
