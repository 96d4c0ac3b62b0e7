/* A directed street graph, and the shortest paths through it. Nodes are numbered from 0. An edge's
 * cost is in whatever unit the caller chooses, such as seconds or metres, and must be above 0. */
#pragma once

#include "base/arena.h"
#include "base/kd_tree.h"

/* The costs between all pairs of nodes may be cached, at four bytes each: 1.6 GB at this size. */
enum { GRAPH_NODES_MAX = 20000 };

/* An entry in one node's list of edges. */
struct edge {
    int far_node;
    double cost;
    const struct edge *next;
};

struct node {
    struct point point;
    const struct edge *out, *in;
    float *costs; /* of the paths from every node to this one, or NULL until they are needed */
};

struct graph {
    struct node *nodes;
    size_t count;
    struct kd_tree tree;
    struct arena *arena;
};

/* Returns a graph with a node at each point, and no edges. It lasts as long as the arena. */
struct graph graph_new(const struct point *points, size_t count, struct arena *arena);

/* Adds a one-way edge. Add them all before asking for any path, since paths are cached. */
void graph_add_edge(struct graph *graph, int from, int to, double cost);

/* Returns a view of the graph in which every edge runs the other way. */
struct graph graph_reversed(const struct graph *graph);

/* Returns the cost of the shortest path, or INFINITY if there is none. */
double graph_cost(struct graph *graph, int from, int to);

/* Returns the first edge of the shortest path between two different nodes. There must be a path. */
const struct edge *graph_first_edge(struct graph *graph, int from, int to);

/* Returns the node nearest to the point, or -1 if none is within the radius. */
int graph_nearest_node(const struct graph *graph, struct point point, double radius_m);
