/* Warns an operator about zones that reach outside their city, where they have no pickups and no
 * queue. */
#pragma once

#include "cities/city_index.h"
#include "cities/zone_index.h"
#include "io/request.h"

/* Replies as reply_revision() does, with `warnings` added to the JSON if any of these zones of the
 * city needs one. Uses the request's state. */
struct next reply_with_zone_warnings(struct request *request, const struct city *city,
                                     const struct zone *zones, size_t count, int status,
                                     const char *text, int64_t revision);
