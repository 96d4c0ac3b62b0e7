/* Reads a stored layer from PostgreSQL in slices, so that no answer holds up the loop. */
#pragma once

#include "io/request.h"

/* `bytes` lasts as long as the request's arena. It is NULL if the layer was replaced meanwhile. */
typedef struct next (*layer_step)(struct request *request, GBytes *bytes);

/* `listed` is the layer's {revision, size}. The request's state is left as it is. */
struct next await_layer(struct request *request, const char *city, const char *name,
                        const json_t *listed, layer_step then);
