/* The demo city's streets, from streets.geojson: lines that meet wherever they share a position. */
#pragma once

#include "fleet/path.h"

void streets_load(void);
struct point streets_place(GRand *random);

/* From a point on a street to the junction nearest `to`, by the shortest way. */
GArray *streets_route(struct point from, struct point to);
