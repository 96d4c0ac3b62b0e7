/* The crowd: imaginary drivers spread over 40 by 40 km. A driver's position follows from their
 * number alone, so separate programs agree on it without sharing any state. */
#pragma once

#include <stdint.h>

#include "base/point.h"
#include "base/settings.h"

/* The crowd's ids start with this, which is short and unlike the id of any real driver. */
#define CROWD_ID_PREFIX "~"

/* The settings that shape the crowd. Programs that must agree on positions must be given the
 * same. */
extern const struct setting crowd_settings[];

/* Returns the spot for this number. Spots are evenly spread, except that --downtown draws the odd
 * numbers into the centre. */
struct point crowd_spot(uint64_t number);

/* Each driver circles their spot, and moves 40 m with each `lap`. That is four seconds at city
 * speed, and takes about 7% of reports into a new geohash-6 cell. */
struct point crowd_position(uint64_t driver, int64_t lap);
double crowd_heading_deg(uint64_t driver, int64_t lap);
