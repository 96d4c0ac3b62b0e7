/* A round's choice for one waiter, as trip-svc takes it, with its reasons for the history. */
#pragma once

#include "core/matching/waiter.h"

/* The chosen drivers, or a pause if the trip is not yet due, or else NULL. `by_road` is whether the
 * travel times were OSRM's. */
json_t *proposal_json(const struct waiter *waiter, bool by_road);
