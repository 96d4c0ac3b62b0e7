/* The id of a zone that is imported by its name. */
#pragma once

#include <jansson.h>

/* Returns an id that stays the same from one import to the next: "JFK Airport" gives jfk-airport.
 * `stored` lists the city's zones, so that the id is not that of a zone with another name. The
 * caller frees it with g_free(). */
char *zone_id_from_name(const char *name, const json_t *stored);
