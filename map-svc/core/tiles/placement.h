/* Chooses the labels that a tile shows, so that every tile agrees with its neighbours.
 *
 * A candidate is shown unless it clashes with one of higher priority that is shown. That is the
 * outcome of placing the whole world's labels greedily, but it is worked out only as far from the
 * tile as the clashes lead. Priorities that are random among equals keep that distance short
 * (Nguyen and Onak 2008; Yoshida, Yamamoto and Ito 2009). */
#pragma once

#include "core/tiles/label.h"

/* A tile's column and row, which may lie beyond the world's edge. */
struct cell {
    int32_t x, y;
};

struct cell cell_at(struct pixel pixel);

/* Appends the candidates whose middles are in the cell. It must always give the same ones, and none
 * may reach beyond LABEL_REACH_PX. */
typedef void (*candidate_source)(struct cell cell, GArray *labels, void *context);

/* Returns the labels that are shown, and that may reach into the tile. */
GArray *labels_place(struct cell tile, candidate_source source, void *context);
