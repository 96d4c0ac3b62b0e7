/* A daemon's own copy of every city's map, kept in step with PostgreSQL. A new map or new speeds
 * are prepared on a worker and then swapped in, so whoever holds the old ones is not disturbed. */
#pragma once

#include "base/arena.h"
#include "roads/map_point.h"

/* A layer that a daemon wants besides the streets. */
struct map_layer {
    const char *name;
    /* Runs on a worker, and takes a reference to the bytes if it keeps them. */
    void *(*open)(GBytes *bytes);
    void (*close)(void *opened);
};

enum { MAP_LAYERS_MAX = 2 };

/* It never changes, so any thread may read it. */
struct city_map {
    const char *city;
    int64_t version; /* rises with each import, and is never used twice */
    int64_t speeds_revision;
    struct map_box city_box; /* around the city's border */
    struct map_box box;      /* what the file was cut to: that and the margin */
    GTimeZone *zone;
    double travel_factor;
    struct roads *roads;
    struct traffic *traffic;
    struct opened_map *opened; /* private to city_maps.c */
};

static inline bool city_map_has(const struct city_map *map, struct point point)
{
    return map_box_has(&map->box, map_point_near(&map->box, point));
}

/* The maps are in order of size, the smallest city first. */
struct city_maps {
    const struct city_map *const *maps;
    size_t count;
};

/* Returns the maps of this moment, which last as long as the arena. Call it on the loop. */
const struct city_maps *city_maps_hold(struct arena *arena);

/* Returns NULL if the city has no map. */
const struct city_map *city_maps_find(const struct city_maps *maps, const char *city);

/* Maps overlap in their margins, where a city's own knows best. So this goes through the maps that
 * have the point: first the named city's, then those of cities that have it inside, and then the
 * rest. `turn` starts at 0. Returns NULL when there are no more. */
const struct city_map *city_maps_next(const struct city_maps *maps, const char *city,
                                      struct point point, size_t *turn);

/* Returns the `travel_factor` of the first of those cities, or 1 if there is none. */
double city_maps_travel_factor(const struct city_maps *maps, const char *city, struct point point);

/* Returns what the layer's open() made of this map. */
void *city_map_layer(const struct city_map *map, const struct map_layer *layer);

/* The rest is for map_sync.c. */

void city_maps_start(const struct map_layer *const *layers);

/* `layers` are in the order that city_maps_start() was given. */
struct opened_map *opened_map_new(GBytes *streets, GBytes *const *layers);
struct roads *opened_map_roads(const struct opened_map *opened);

/* Takes over the map's references. A NULL map removes the city's. */
void city_maps_replace(const char *city, const struct city_map *map);
