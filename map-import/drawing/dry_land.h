/* Points that are known to be land, because a street runs there on the ground. Water whose outline
 * had to be guessed is checked against them, so that a wrong guess cannot flood the city. */
#pragma once

#include "map-import/drawing/chains.h"

/* The points are kept in a chain, which must be sorted before it is used. */
void dry_land_sort(GArray *dry_land);

/* Returns how many of the points the rings enclose, by the even-odd rule. */
size_t dry_land_count(const GArray *dry_land, const GPtrArray *rings);

/* Returns the points that the rings do not enclose. */
GArray *dry_land_outside(const GArray *dry_land, const GPtrArray *rings);

/* Whether water that covers this many of the points must be a mistake. */
bool dry_land_is_flooded(const GArray *dry_land, size_t covered);
