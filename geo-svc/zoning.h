/* Each city's zones, in memory. Cities are named by their interned ids, and zones are valid until
 * the next change. */
#pragma once

#include "api/zone.h"
#include "s2/shape.h"

struct zone {
    struct box box;
    struct zone_terms terms; /* whose texts are in `settings` */
    json_t *settings;        /* as the API shows them */
    struct shape *shape;
    char *name; /* "city/zone" */
};

/* Of the last change that was applied, or 0. */
int64_t zoning_revision(const char *city);

/* Takes a step of geo.zone_next_change(), and the shape that it had, if any. */
void zoning_apply(const json_t *change, struct shape *shape);
void zoning_forget(const char *city);

/* In the order of their ids: all, or just those with a queue. */
const struct zone *zoning_list(const char *city, size_t *count);
const struct zone *zoning_ranks(const char *city, size_t *count);

const struct zone *zoning_find(const char *city, const char *id);
bool zone_holds(const struct zone *zone, struct point point);

/* The smallest with a queue that holds the point, as a terminal's rank in its airport; or NULL. */
const struct zone *zoning_rank_at(const char *city, struct point point);

/* The settings of those that hold the point, as a new array. */
json_t *zoning_at(const char *city, struct point point);
