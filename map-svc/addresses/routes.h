/* Search for addresses, and the reverse. */
#pragma once

#include "api/schema.h"
#include "io/request.h"
#include "travel/maps/city_maps.h"

extern const struct map_layer address_layer;

extern const struct schema address_schema;
struct next addresses_get(struct request *request, const void *input);
