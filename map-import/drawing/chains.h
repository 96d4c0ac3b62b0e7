/* A chain is a GArray of projected map points, and a ring is a chain that ends where it starts.
 * OpenStreetMap splits long lines into many ways, which are joined here. */
#pragma once

#include "roads/layers/drawing.h"

GArray *chain_new(void);

/* Returns a list of chains, which owns them. */
GPtrArray *chains_new(void);

static inline struct map_point chain_at(const GArray *chain, size_t index)
{
    return g_array_index(chain, struct map_point, index);
}

static inline struct map_point chain_end(const GArray *chain, bool is_last)
{
    return chain_at(chain, is_last ? chain->len - 1 : 0);
}

bool chain_is_ring(const GArray *chain);
void chain_reverse(GArray *chain);
struct map_box chains_box(const GPtrArray *chains);

/* In square steps. It is positive if the ring runs anticlockwise. */
double ring_area(const GArray *ring);

/* Returns the longitude at which a segment crosses a latitude that lies between its ends. */
double segment_crossing(struct map_point from, struct map_point to, int32_t lat);

/* Returns a point that is well inside the area that the rings enclose. */
struct map_point rings_middle(const GPtrArray *rings);

/* Joins the chains that share an end. If they are directed, none is turned round to fit. Each must
 * have two points or more. */
void chains_join(GPtrArray *chains, bool are_directed);
