/* The areas that have drivers, as far as this copy knows. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void area_note(const char *area, bool is_inhabited);

/* Any of them may have gained its first driver through another copy. */
void areas_note_cities(void);

/* Their names, as a new array. */
json_t *areas_inhabited(void);
