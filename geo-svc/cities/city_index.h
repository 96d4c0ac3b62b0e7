/* The cities, in memory, and the areas that drivers are filed under.
 *
 * An area is a city's id, or "~" and a geohash of two characters for what lies outside them all.
 * Its name is interned: it lasts for good, and can be compared by address. */
#pragma once

#include <glib.h>

#include "api/json.h"
#include "s2/shape.h"

struct city {
    const char *id; /* interned */
    int64_t revision;
    json_t *settings; /* whole, for the daemons: each class's tariff has what it inherits */
    struct shape *shape;
    char *text; /* as the API shows it, but for its neighbours */
    double area_m2;
    struct box box;
    GPtrArray *neighbours; /* their ids, in order */
    bool knows_neighbours; /* its neighbours among the cities of earlier revisions are known */
};

struct area_bounds {
    const char *area;
    struct box box;
};

/* Makes a city of an item of geo.city_changes(), on any thread. One that has gone has no settings,
 * and one whose shape is damaged has no shape. */
struct city city_load(const json_t *change);
void city_clear(void *city);

/* Takes over those that are later than what is known, and leaves them zeroed. */
void city_index_apply(struct city *changed, size_t count);

/* Copies for a worker, whose shapes and settings last as long as the arena. */
const struct city *cities_retain(const struct city *all, size_t count, struct arena *arena);

/* These take such copies, and do nothing if a city has changed since. */
void city_index_add_neighbours(const struct city *one, const struct city *other);
void city_index_neighbours_found(const struct city *held);

/* Smallest first, or in the order of their ids. Cities are valid until the next change. */
const struct city *cities_by_size(size_t *count);
const struct city *const *cities_by_id(size_t *count);
const struct city *city_find(const char *id);

/* Where cities overlap, the smallest. NULL outside them all. */
const struct city *city_at(struct point point);

const char *area_at(struct point point);

/* Adds each city that may have drivers within `radius_m` of the point, as a struct area_bounds.
 * One that has just changed comes more than once. */
void city_areas_near(struct point point, double radius_m, GArray *areas);
const char *area_outside_cities(struct geohash cell);
