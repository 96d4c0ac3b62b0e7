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
    bool is_surveyed;      /* its neighbours among the cities of earlier revisions are known */
};

struct area_reach {
    const char *area;
    struct box box;
};

/* Makes a city of an item of geo.city_changes(), on any thread. One that has gone has no settings,
 * and one whose shape is damaged has no shape. */
struct city city_load(const json_t *change);
void city_clear(void *city);

/* Takes over those that are later than what is known, and leaves them zeroed. */
void atlas_apply(struct city *changed, size_t count);

/* Copies for a worker, whose shapes and settings last as long as the arena. */
const struct city *cities_held(const struct city *all, size_t count, struct arena *arena);

/* These take such copies, and do nothing if a city has changed since. */
void atlas_add_neighbours(const struct city *one, const struct city *other);
void atlas_mark_surveyed(const struct city *held);

/* Smallest first, or in the order of their ids. Cities are valid until the next change. */
const struct city *atlas_cities(size_t *count);
const struct city *const *atlas_cities_by_id(size_t *count);
const struct city *atlas_find(const char *id);

/* Where cities overlap, the smallest. NULL outside them all. */
const struct city *atlas_city_at(struct point point);

const char *atlas_area_at(struct point point);

/* Adds each city that may have drivers within `radius_m` of the point, as a struct area_reach.
 * One that has just changed comes more than once. */
void atlas_cities_near(struct point point, double radius_m, GArray *areas);
const char *atlas_outside_area(struct geohash cell);
