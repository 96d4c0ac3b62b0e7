/* Each city's zones, in memory. A city is named by its interned id. A pointer to a zone is valid
 * until the index next changes. */
#pragma once

#include "api/domain/zone.h"
#include "s2/shape.h"

struct zone {
    struct box box;
    struct zone_terms terms; /* its texts belong to `settings` */
    json_t *settings;        /* as they are stored */
    struct shape *shape;
    int64_t revision;
    char *name; /* "city/zone" */
    char *text; /* its JSON as the API shows it */
};

/* Returns the revision up to which the city's zones are known, or 0. */
int64_t zone_index_revision(const char *city);

/* Returns a count that rises with every change to any city's zones. */
int64_t zone_index_changes(void);

/* Makes a zone from one of those in an update from geo.zone_changes(), and may run on any thread.
 * It has no shape if the stored one is damaged. */
struct zone zone_load(const json_t *change);
void zone_clear(void *zone);

/* Applies such an update, unless a later one has been. It then takes over the zones that were
 * loaded from the update, and leaves them zeroed. */
void zone_index_apply(const json_t *update, struct zone *zones);
void zone_index_forget(const char *city);

/* Returns copies for a worker thread. Their shapes, settings and terms last as long as the arena,
 * even if the zones change meanwhile. */
const struct zone *zones_retain(const struct zone *zones, size_t count, struct arena *arena);

/* These list all of a city's zones, or just its airports and ranks, in the order of their ids. */
const struct zone *zones_of_city(const char *city, size_t *count);
const struct zone *zones_with_queues(const char *city, size_t *count);

const struct zone *zone_find(const char *city, const char *id);
bool zone_contains(const struct zone *zone, struct point point);

/* Returns the smallest zone with a queue that holds the point, or NULL. So a terminal's rank wins
 * over the airport around it. */
const struct zone *queue_zone_at(const char *city, struct point point);

/* Returns a new array with the settings of each zone that holds the point. */
json_t *zones_at(const char *city, struct point point);
