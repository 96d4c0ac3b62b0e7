/* The demo city's streets, from streets.geojson. Its lines meet wherever they share a position. */
#pragma once

#include "fleet/path.h"

void streets_load(void);
/* Returns a random junction. */
struct point streets_place(GRand *random);

/* Returns the shortest path from a point on a street to the junction nearest `to`. */
GArray *streets_route(struct point from, struct point to);
