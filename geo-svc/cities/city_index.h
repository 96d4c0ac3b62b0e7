/* This copy's cities, in memory, and the areas that drivers are filed under.
 *
 * An area is a city's id or, outside every city, "~" and a geohash of two characters. Its name is
 * interned, so it lasts for good and can be compared by address. */
#pragma once

#include <glib.h>

#include "api/json.h"
#include "s2/shape.h"

struct city {
    const char *id; /* interned */
    int64_t revision;
    json_t *settings; /* for the daemons, with each class's tariff filled in */
    struct shape *shape;
    char *text; /* its JSON as the API shows it, less its neighbours */
    double area_m2;
    struct box box;
    GPtrArray *neighbours; /* their ids, in order */
    bool knows_neighbours; /* among the cities with earlier revisions */
};

/* An area, and a box that holds all of its drivers. */
struct area_bounds {
    const char *area;
    struct box box;
    bool is_outside_cities;
};

/* Makes a city from an item of geo.city_changes(), and may run on any thread. A deleted city has no
 * settings, and one whose stored shape is damaged has no shape. */
struct city city_load(const json_t *change);
void city_clear(void *city);

/* Moves into the index each change that is newer than what it holds, and leaves that item
 * zeroed. */
void city_index_apply(struct city *changed, size_t count);

/* Returns copies for a worker thread. Their shapes and settings last as long as the arena, even if
 * the cities change meanwhile. */
const struct city *cities_retain(const struct city *all, size_t count, struct arena *arena);

/* These record what a worker has found out about such copies. They do nothing for a city that has
 * changed since. */
void city_index_add_neighbours(const struct city *one, const struct city *other);
void city_index_neighbours_found(const struct city *held);

/* These list the cities, smallest first or in the order of their ids. A pointer to a city is valid
 * until the index next changes. */
const struct city *cities_by_size(size_t *count);
const struct city *const *cities_by_id(size_t *count);
const struct city *city_find(const char *id);

/* Returns the smallest city that holds the point, or NULL if none does. */
const struct city *city_at(struct point point);

const char *area_at(struct point point);

/* Whether a search of this radius around the point may find drivers in the area. */
bool area_is_within(const struct area_bounds *bounds, struct point point, double radius_m);

/* Adds a struct area_bounds for each area of which that is so. A city that has just changed is
 * added with its old bounds too. */
void areas_near(struct point point, double radius_m, GArray *areas);
