/* Tells an operator of zones that reach outside their city, where they have no pickups or queue. */
#pragma once

#include "cities/city_index.h"
#include "cities/zone_index.h"
#include "io/request.h"

/* As reply_revision(), with `warnings` added to the JSON if any of these zones of the city calls
 * for one. Uses the request's state. */
struct next reply_with_zone_warnings(struct request *request, const struct city *city,
                                     const struct zone *zones, size_t count, int status,
                                     const char *text, int64_t revision);
