/* The job that keeps a daemon's maps in step with PostgreSQL. */
#pragma once

#include "io/request.h"
#include "travel/maps/city_maps.h"

void map_sync_start(const struct map_layer *const *layers);

/* The handler of GET /internal/maps. It gives {city: {version, speeds_revision}} for the maps that
 * this copy serves, and has it look for newer ones at once. */
struct next served_maps_get(struct request *request, const void *input);

/* The rest is what the job needs of city_maps.c. */

/* `layers` are in the order that city_maps_start() was given. */
struct opened_map *opened_map_new(GBytes *streets, GBytes *const *layers);
struct roads *opened_map_roads(const struct opened_map *opened);

/* Takes over the map's references. A NULL map removes the city's. */
void city_maps_replace(const char *city, const struct city_map *map);
