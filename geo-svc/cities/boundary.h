/* Turns the GeoJSON that an operator gives into a shape that can be stored, and reads such a shape
 * back. */
#pragma once

#include "io/request.h"
#include "s2/shape.h"

/* `shape` is base64 text that the request owns, or NULL if there was no boundary. */
typedef struct next (*shape_step)(struct request *request, json_t *shape);

/* Builds the shape, or replies with invalid_boundary if the GeoJSON encloses no area. Uses the
 * request's state. */
struct next await_shape(struct request *request, json_t *boundary, shape_step then);

/* Decodes such base64 text, or returns NULL if it is damaged. This is slow. */
struct shape *shape_of_stored(const char *encoded);

/* Returns the settings of a city or zone, with its `area_km2` and `bbox` added, as JSON for
 * g_free(). */
char *text_with_extent(json_t *settings, const struct shape *shape);
