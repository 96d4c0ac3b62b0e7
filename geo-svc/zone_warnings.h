/* Tells an operator of zones that reach outside their city, where they have no pickups or queue. */
#pragma once

#include "atlas.h"
#include "io/request.h"
#include "zoning.h"

/* As reply_revision(), with `warnings` added to the JSON if any of these zones of the city calls
 * for one. Uses the request's state. */
struct next reply_warning_of(struct request *request, const struct city *city,
                             const struct zone *zones, size_t count, int status, const char *text,
                             int64_t revision);
