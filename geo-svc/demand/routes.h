/* The routes that read a city's supply and demand. */
#pragma once

#include "io/http/router.h"

extern const struct schema supply_schema;
struct next supply_post(struct request *request, const void *input);
struct next demand_map_get(struct request *request, const void *input);
