/* Calls to OSRM's two services, each behind a breaker of its own. They fail no request. */
#pragma once

#include "core/travel/timetable.h"

/* `setting` is named if the address will not do. */
void osrm_connect(const char *setting, const char *url, int64_t timeout_ms);

typedef void (*osrm_done)(void *context, bool answered);

/* Each writes in what OSRM knows, leaves the rest as it was, and then calls `done`. While the
 * service is down they return false instead, and call nothing. */
bool osrm_route(struct point from, struct point to, struct leg *leg, osrm_done done, void *context);
bool osrm_table(struct road_table *table, osrm_done done, void *context);
