/* Each city's zones, in memory. Cities are named by their interned ids, and zones are valid until
 * the next change. */
#pragma once

#include "api/domain/zone.h"
#include "s2/shape.h"

struct zone {
    struct box box;
    struct zone_terms terms; /* whose texts are in `settings` */
    json_t *settings;        /* as they are stored */
    struct shape *shape;
    int64_t revision;
    char *name; /* "city/zone" */
    char *text; /* the settings with the shape's extent */
};

/* Of the last change that was applied, or 0. */
int64_t zone_index_revision(const char *city);

/* Rises with every change to any city's zones. */
int64_t zone_index_changes(void);

/* Makes a zone of one of those in a step of geo.zone_changes(), on any thread. It has no shape if
 * that is damaged. */
struct zone zone_load(const json_t *change);
void zone_clear(void *zone);

/* Takes such a step. Unless a later one is known, it takes over the step's zones, and leaves them
 * zeroed. */
void zone_index_apply(const json_t *step, struct zone *zones);
void zone_index_forget(const char *city);

/* Copies for a worker, whose shapes, settings and terms last as long as the arena. */
const struct zone *zones_retain(const struct zone *zones, size_t count, struct arena *arena);

/* In the order of their ids: all, or just those with a queue. */
const struct zone *zones_of_city(const char *city, size_t *count);
const struct zone *zones_with_queues(const char *city, size_t *count);

const struct zone *zone_find(const char *city, const char *id);
bool zone_contains(const struct zone *zone, struct point point);

/* The smallest with a queue that holds the point, as a terminal's rank in its airport; or NULL. */
const struct zone *queue_zone_at(const char *city, struct point point);

/* The settings of those that hold the point, as a new array. */
json_t *zones_at(const char *city, struct point point);
