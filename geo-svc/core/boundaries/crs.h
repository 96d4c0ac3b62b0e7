/* The coordinate system that an older GeoJSON document may name. */
#pragma once

#include "api/json.h"

/* For g_free(). NULL if the `crs` member names none. */
char *crs_name(const json_t *crs);

bool crs_is_wgs84(const char *name);
