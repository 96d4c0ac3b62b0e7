/* A city's border, as far as an import needs it: to cut a file to the city, and to tell whether the
 * file covers the city at all. */
#pragma once

#include <glib.h>

#include "roads/map_point.h"

struct city_outline {
    struct map_box box;
    GArray *sides; /* of struct map_point: each side's two ends in turn */
};

/* Asks the API. On a failure it says why, and returns one without sides. */
struct city_outline city_outline_get(const char *city);
void city_outline_clear(struct city_outline *outline);

bool city_outline_has(const struct city_outline *outline, struct map_point at);

/* Returns the box with a margin on every side. */
struct map_box city_outline_box(const struct city_outline *outline, double margin_m);
