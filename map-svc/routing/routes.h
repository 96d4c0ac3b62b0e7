/* The handlers that answer questions about driving. */
#pragma once

#include "io/route.h"
#include "travel/maps/map_travel.h"

/* Returns a way as GET /v1/routes gives it. */
json_t *way_json(const struct way *way, double travel_factor);

extern const struct schema route_schema, travel_times_schema, gaps_schema;

struct next route_get(struct request *request, const void *input);
struct next gaps_post(struct request *request, const void *input);
struct next travel_times_post(struct request *request, const void *input);
