/* One map's streets, opened for searching. Any number of threads may use them at once. */
#pragma once

#include <glib.h>

#include "roads/layers/streets.h"

struct roads {
    GBytes *layer;
    const struct map_point *points;
    const struct segment *segments;
    const struct lane *lanes;
    const struct turn *turns;
    size_t point_count, segment_count, lane_count, turn_count;

    struct street_grid *grid;
    GAsyncQueue *idle_weights; /* the arrays that searches borrow */
};

/* Takes a reference to the layer. */
struct roads *roads_open(GBytes *layer);
void roads_close(struct roads *roads);

/* Lends an array with NO_WAY for each lane. It must be so again when it is returned. */
uint32_t *roads_borrow_weights(const struct roads *roads);
void roads_return_weights(const struct roads *roads, uint32_t *weights);
