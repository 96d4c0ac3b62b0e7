/* Turns the GeoJSON that an operator gives into a shape that can be stored. */
#pragma once

#include "io/request.h"

/* `shape` is base64 text that the request owns, or NULL if there was no boundary. */
typedef struct next (*shape_step)(struct request *request, json_t *shape);

/* Replies itself if the boundary is no area. Uses the request's state. */
struct next await_shape(struct request *request, json_t *boundary, shape_step then);
