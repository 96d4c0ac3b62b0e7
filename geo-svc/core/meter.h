/* The way that a car really went, from fixes in any order and of any quality. */
#pragma once

#include <glib.h>

#include "core/record.h"

/* Sorts the struct fixes, and leaves only those that mark the way: one for each place where the car
 * stood. Returns how many could be believed, standing or not. */
size_t meter_filter(GArray *fixes);

double meter_distance_m(const GArray *fixes);
