/* The polygons that a GeoJSON document holds, checked and ready for S2. */
#pragma once

#include <jansson.h>

/* Returns NULL and a message for g_free(), which names the place of the fault, if the document
 * is no area. */
struct outline *outline_read(const json_t *geojson, char **fault);
void outline_free(struct outline *outline);
