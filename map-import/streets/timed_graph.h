/* Makes a streets layer from a bare graph whose times are given, such as the simulator's. */
#pragma once

#include <glib.h>

#include "roads/map_point.h"

/* A straight one-way street between two of the points. */
struct timed_edge {
    uint32_t ends[2];
    double time_s;
};

/* Takes arrays of struct map_point and struct timed_edge. Every turn is allowed, and takes no
 * time. */
GBytes *streets_layer_of_graph(const GArray *points, const GArray *edges);
