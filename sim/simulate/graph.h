/* A directed road graph, and the shortest paths through it. Nodes are numbered from 0. */
#pragma once

#include "base/arena.h"
#include "base/kd_tree.h"
#include "core/travel/travel.h"

/* The times between all pairs take four bytes each: 1.6 GB at this size. */
enum { NODES_MAX = 20000 };

struct edge {
    int far_node;
    double time_s;
    const struct edge *next; /* of the same node */
};

struct node {
    int64_t id; /* as in the file */
    struct point point;
    const struct edge *out, *in;
    float *times_s; /* from every node to this one, once asked for */
};

struct graph {
    struct travel_model travel;
    struct node *nodes;
    size_t count;
    struct kd_tree tree;
    struct arena *arena;
};

/* Reads PREFIX_nodes.csv and PREFIX_edges.csv. Returns a fault for g_free(), or NULL. */
char *graph_load(struct graph *graph, const char *prefix, struct arena *arena);

/* Makes a graph ready for the calls below, once it has its nodes. */
void graph_index(struct graph *graph);

/* INFINITY if there is no way. */
double graph_time_s(struct graph *graph, int from, int to);

/* The first edge of the shortest path. There must be one. */
const struct edge *graph_first_edge(struct graph *graph, int from, int to);

/* The nearest node. False if none is within the radius. */
bool graph_snap(const struct graph *graph, struct point point, double radius_m,
                struct place *place);

static inline struct place graph_place(const struct graph *graph, int node)
{
    return (struct place){ graph->nodes[node].point, node };
}
