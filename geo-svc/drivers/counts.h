/* How many drivers each area has, as the sweep last found. */
#pragma once

#include <jansson.h>

/* Takes the reference to {area: drivers}. NULL says that the figures are unknown, and a null
 * that one area's is. */
void census_note(json_t *drivers_by_area);
