/* The job that keeps a daemon's maps in step with PostgreSQL. */
#pragma once

#include "io/request.h"
#include "travel/maps/city_maps.h"

/* `layers` ends with NULL. Clients are refused until the maps have been loaded once. */
void map_sync_start(const struct map_layer *const *layers);

/* The handler of GET /internal/maps. It gives {city: {version, speeds_revision}} for the maps that
 * this copy serves, and has it look for newer ones at once. */
struct next served_maps_get(struct request *request, const void *input);
