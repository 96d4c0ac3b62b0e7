/* The places between which the demo's cars and riders go: the nodes of streets.osm's streets. */
#pragma once

#include <glib.h>

#include "base/point.h"

void places_load(void);
struct point places_pick(GRand *random);
