/* Finds paths by one backward Dijkstra search for each destination, which is run when that
 * destination is first asked for and then cached. */
#include "graph/graph.h"

#include <glib.h>

#include "base/heap.h"

struct graph graph_new(const struct point *points, size_t count, struct arena *arena)
{
    struct node *nodes = ARENA_NEW(arena, struct node, count);
    struct kd_point *indexed = ARENA_NEW(arena, struct kd_point, count);
    for (size_t i = 0; i < count; i++) {
        nodes[i].point = points[i];
        indexed[i] = kd_point_at(points[i], i);
    }
    return (struct graph){ nodes, count, kd_tree_build(indexed, count), arena };
}

void graph_add_edge(struct graph *graph, int from, int to, double cost)
{
    struct edge *entries = ARENA_NEW(graph->arena, struct edge, 2);
    entries[0] = (struct edge){ to, cost, graph->nodes[from].out };
    entries[1] = (struct edge){ from, cost, graph->nodes[to].in };
    graph->nodes[from].out = &entries[0];
    graph->nodes[to].in = &entries[1];
}

struct graph graph_reversed(const struct graph *graph)
{
    struct graph reversed = *graph;
    reversed.nodes = ARENA_NEW(graph->arena, struct node, graph->count);
    for (size_t i = 0; i < graph->count; i++) {
        const struct node *node = &graph->nodes[i];
        reversed.nodes[i] = (struct node){ node->point, .out = node->in, .in = node->out };
    }
    return reversed;
}

static float *graph_costs_to(const struct graph *graph, int to)
{
    g_autofree double *exact = g_new(double, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        exact[i] = INFINITY;
    auto_heap frontier = { 0 };
    exact[to] = 0;
    heap_push(&frontier, 0, to);
    for (struct heap_entry at; heap_pop(&frontier, &at);) {
        if (at.key > exact[at.item])
            continue;
        for (const struct edge *edge = graph->nodes[at.item].in; edge; edge = edge->next)
            if (at.key + edge->cost < exact[edge->far_node]) {
                exact[edge->far_node] = at.key + edge->cost;
                heap_push(&frontier, exact[edge->far_node], edge->far_node);
            }
    }
    float *costs = ARENA_NEW(graph->arena, float, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        costs[i] = (float)exact[i];
    return costs;
}

double graph_cost(struct graph *graph, int from, int to)
{
    if (!graph->nodes[to].costs)
        graph->nodes[to].costs = graph_costs_to(graph, to);
    return graph->nodes[to].costs[from];
}

const struct edge *graph_first_edge(struct graph *graph, int from, int to)
{
    const struct edge *best = graph->nodes[from].out;
    for (const struct edge *edge = best->next; edge; edge = edge->next)
        if (edge->cost + graph_cost(graph, edge->far_node, to) <
            best->cost + graph_cost(graph, best->far_node, to))
            best = edge;
    return best;
}

int graph_nearest_node(const struct graph *graph, struct point point, double radius_m)
{
    struct neighbour nearest;
    size_t found = kd_tree_nearest(graph->tree, kd_point_at(point, 0), radius_m, 1, &nearest);
    return found ? (int)nearest.item : -1;
}
