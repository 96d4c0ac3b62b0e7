/* A crowd of drivers over 40 by 40 km, whose places follow from their numbers alone. */
#pragma once

#include <stdint.h>

#include "base/point.h"
#include "base/settings.h"

/* Short, and unlike the ids of any real drivers on the same stack. */
#define CROWD_ID_PREFIX "~"

/* Its shape, for each program that must agree on where it is. */
extern const struct setting crowd_settings[];

/* Evenly spread, but that --downtown draws the odd numbers in. */
struct point crowd_spot(uint64_t number);

/* Each driver circles a spot, 40 m a lap: four seconds at city speed, which takes about 7% of
 * reports into a new geohash-6 cell. */
struct point crowd_position(uint64_t driver, int64_t lap);
