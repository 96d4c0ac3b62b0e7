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
    json_t *settings; /* as the API shows them */
    struct shape *shape;
    double area_m2;
    struct box box;
    json_t *
        neighbours; /* {id: revision} of the cities that were near it then; NULL until worked out */
};

struct area_reach {
    const char *area;
    struct box box;
};

/* Takes over the settings and the shape, and drops them if a later revision is known. */
void atlas_put(const char *id, int64_t revision, json_t *city_settings, struct shape *shape);
void atlas_remove(const char *id, int64_t revision);

/* Keeps a reference, unless the city has changed since. */
void atlas_set_neighbours(const char *id, int64_t revision, json_t *near);

/* Their ids, as a new array. */
json_t *atlas_neighbours(const struct city *city);

/* Smallest first. Cities are valid until the next change. */
const struct city *atlas_cities(size_t *count);
const struct city *atlas_find(const char *id);

/* Where cities overlap, the smallest. NULL outside them all. */
const struct city *atlas_city_at(struct point point);

const char *atlas_area_at(struct point point);

/* Adds each city that may have drivers within `radius_m` of the point, as a struct area_reach.
 * One that has just changed comes more than once. */
void atlas_cities_near(struct point point, double radius_m, GArray *areas);
const char *atlas_outside_area(struct geohash cell);
