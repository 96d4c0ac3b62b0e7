/* GET /v1/tiles/{z}/{x}/{y}, where the last segment ends with .png or @2x.png. */
#pragma once

#include "io/route.h"
#include "travel/maps/city_maps.h"

extern const struct map_layer drawing_layer;
extern const struct schema tile_schema;

void tiles_start(void);
struct next tile_get(struct request *request, const void *input);
