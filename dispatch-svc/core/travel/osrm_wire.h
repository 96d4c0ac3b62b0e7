/* OSRM's route and table services: the paths that ask, and how far to believe the replies. */
#pragma once

#include <jansson.h>

#include "core/travel/timetable.h"

/* For g_free(). */
char *osrm_route_path(struct point from, struct point to);
char *osrm_table_path(const struct road_table *table);

/* These return what is wrong with a reply, in words of our own, or NULL. A sound reply may still
 * leave the leg or some times as they were: not every point is on the map. */
const char *osrm_route_read(int status, const json_t *reply, struct point from, struct point to,
                            struct leg *leg);
const char *osrm_table_read(int status, const json_t *reply, struct road_table *table);
