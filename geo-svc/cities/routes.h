/* The routes by which cities and zones are set and read. */
#pragma once

#include "io/http/router.h"

extern const struct schema city_schema, timezone_schema;
struct next city_put(struct request *request, const void *input);
struct next city_get(struct request *request, const void *input);
struct next cities_get(struct request *request, const void *input);
struct next city_outline_get(struct request *request, const void *input);
struct next timezone_post(struct request *request, const void *input);

struct next zone_put(struct request *request, const void *input);
struct next zone_get(struct request *request, const void *input);
struct next zones_get(struct request *request, const void *input);
