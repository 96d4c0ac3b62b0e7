/* The areas that have drivers, as far as this copy knows. The sweep goes through them, and so does
 * a look-up of a driver whose home is lost. */
#pragma once

#include "io/request.h"

/* Notes whether an area has drivers. Returns true if this copy did not know that it has. */
bool area_note(const char *area, bool has_drivers);

/* Notes every city as having drivers, since any may have gained its first through another copy. */
void areas_note_cities(void);

/* Returns their names as a new array. */
json_t *areas_with_drivers(void);

/* Tells the other copies, through Redis, what this one has noted, and learns what they have. Uses
 * the request's state. */
struct next await_areas_exchange(struct request *request, request_step then);
