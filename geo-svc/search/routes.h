/* The routes that find what is at or near a point: drivers, cities and zones. */
#pragma once

#include "io/http/router.h"

extern const struct schema nearby_schema, searches_schema, fleet_schema, city_lookup_schema;
struct next nearby_get(struct request *request, const void *input);
struct next searches_post(struct request *request, const void *input);
struct next fleet_get(struct request *request, const void *input);
struct next place_get(struct request *request, const void *input);
struct next city_lookup_post(struct request *request, const void *input);
