/* The handlers that answer questions about driving. */
#pragma once

#include "io/route.h"

extern const struct schema route_schema, travel_times_schema;

struct next route_get(struct request *request, const void *input);
struct next travel_times_post(struct request *request, const void *input);
