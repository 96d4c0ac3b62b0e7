/* Writes the request paths of OSRM's route and table services, and reads and checks the replies. */
#pragma once

#include <jansson.h>

#include "travel/core/leg_cache.h"

/* The caller frees these with g_free(). */
char *osrm_route_path(struct point from, struct point to, bool wants_line);
char *osrm_table_path(const struct travel_table *table);

/* These return what is wrong with a reply, or NULL if it is sound. A sound reply may still leave
 * the leg or some times unchanged, because not every point is on the map. */
const char *osrm_route_read(int status, const json_t *reply, struct point from, struct point to,
                            struct leg *leg);
const char *osrm_table_read(int status, const json_t *reply, struct travel_table *table);

/* Returns the polyline of a sound reply's route, or NULL if it has none. */
const char *osrm_route_line(const json_t *reply);
