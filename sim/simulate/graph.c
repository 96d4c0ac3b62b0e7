/* One backward Dijkstra search for each destination, when it is first asked for. */
#include "simulate/graph.h"

#include "base/heap.h"

static float *graph_times_to(const struct graph *graph, int to)
{
    g_autofree double *exact_s = g_new(double, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        exact_s[i] = INFINITY;
    auto_heap frontier = { 0 };
    exact_s[to] = 0;
    heap_push(&frontier, 0, to);
    for (struct heap_entry at; heap_pop(&frontier, &at);) {
        if (at.key > exact_s[at.item])
            continue;
        for (const struct edge *edge = graph->nodes[at.item].in; edge; edge = edge->next)
            if (at.key + edge->time_s < exact_s[edge->far_node]) {
                exact_s[edge->far_node] = at.key + edge->time_s;
                heap_push(&frontier, exact_s[edge->far_node], edge->far_node);
            }
    }
    float *times_s = ARENA_NEW(graph->arena, float, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        times_s[i] = (float)exact_s[i];
    return times_s;
}

double graph_time_s(struct graph *graph, int from, int to)
{
    if (!graph->nodes[to].times_s)
        graph->nodes[to].times_s = graph_times_to(graph, to);
    return graph->nodes[to].times_s[from];
}

const struct edge *graph_first_edge(struct graph *graph, int from, int to)
{
    const struct edge *best = graph->nodes[from].out;
    for (const struct edge *edge = best->next; edge; edge = edge->next)
        if (edge->time_s + graph_time_s(graph, edge->far_node, to) <
            best->time_s + graph_time_s(graph, best->far_node, to))
            best = edge;
    return best;
}

bool graph_snap(const struct graph *graph, struct point point, double radius_m, struct place *place)
{
    struct neighbour nearest;
    if (!kd_tree_nearest(graph->tree, kd_point_at(point, 0), radius_m, 1, &nearest))
        return false;
    *place = graph_place(graph, (int)nearest.item);
    return true;
}

static double graph_roads_time_s(struct travel_model *travel, struct place from, struct place to)
{
    return graph_time_s((struct graph *)travel, from.node, to.node);
}

void graph_index(struct graph *graph)
{
    struct kd_point *points = ARENA_NEW(graph->arena, struct kd_point, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        points[i] = kd_point_at(graph->nodes[i].point, i);
    graph->tree = kd_tree_build(points, graph->count);
    graph->travel.time_s = graph_roads_time_s;
}
