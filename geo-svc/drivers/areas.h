/* The areas that have drivers, as far as this copy knows. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "io/redis/redis.h"

void area_note(const char *area, bool is_inhabited);

/* Notes that a driver has arrived there. If that is news, adds a command that tells other copies.
 */
void redis_note_inhabited(struct redis_call *call, const char *area);

/* Adds a command that tells them all that this copy has noted, and returns every area's name. */
void redis_share_areas(struct redis_call *call);

/* Any of them may have gained its first driver through another copy. */
void areas_note_cities(void);

/* Their names, as a new array. */
json_t *areas_inhabited(void);
