/* Calls OSRM's route and table services, each behind its own circuit breaker. A failure here never
 * fails the caller's request. */
#pragma once

#include "travel/core/leg_cache.h"

/* Exits, naming `setting`, if the address is not valid. */
void osrm_connect(const char *setting, const char *url, int64_t timeout_ms);

typedef void (*osrm_done)(void *context, bool answered);

/* Each of these fills in what OSRM knows, leaves the rest unchanged, and then calls `done`. While
 * the service is down they return false instead, and `done` is never called. `polyline` may
 * be NULL, and otherwise gets a text for g_free(). */
bool osrm_route(struct point from, struct point to, struct leg *leg, char **polyline,
                osrm_done done, void *context);
bool osrm_table(struct travel_table *table, osrm_done done, void *context);
