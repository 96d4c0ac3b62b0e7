/* The simulator's streets: a graph read from two CSV files, with its costs in seconds, which also
 * serves as dispatch's travel model. */
#pragma once

#include "graph/graph.h"
#include "travel/core/travel.h"

struct road_map {
    struct travel_model travel;
    struct graph graph;
    int64_t *node_ids; /* each node's id in the files, in rising order */
};

/* Reads PREFIX_nodes.csv and PREFIX_edges.csv. Returns a fault for g_free(), or NULL. */
char *road_map_load(struct road_map *map, const char *prefix, struct arena *arena);

/* Finds the nearest node. Returns false if none is within the radius. */
bool road_map_snap(const struct road_map *map, struct point point, double radius_m,
                   struct place *place);

static inline struct place road_map_place(const struct road_map *map, int node)
{
    return (struct place){ map->graph.nodes[node].point, node };
}
