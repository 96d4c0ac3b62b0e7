/* The areas that have drivers, as far as this copy knows. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

void area_note(const char *area, bool is_inhabited);

/* Their names, as a new array. */
json_t *areas_inhabited(void);
