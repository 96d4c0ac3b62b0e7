/* Builds a graph from its two files, and refuses one in which a car could be stranded. */
#include <inttypes.h>

#include "simulate/graph.h"
#include "simulate/table.h"

#define ID_MAX 1e15

static const double edge_min_s = 0.5, crossing_max_s = 24 * 3600;

static const struct table_column node_columns[] = {
    { "id", "^(node|osm|nodeid|osmid|id)$", 0, ID_MAX, true },
    { "latitude", "^(lat|latitude|y)$", -90, 90 },
    { "longitude", "^(longitude|long?|lng|x)$", -180, 180 },
};

static const struct table_column edge_columns[] = {
    { "from", "^(from|source|origin|u)(node)?(id)?$", 0, ID_MAX, true },
    { "to", "^(to|target|destination|v)(node)?(id)?$", 0, ID_MAX, true },
    { "seconds", "^((travel)?time(s|seconds)?|seconds|durations?)$", 0, 3600 },
};

/* By id, so that the order of the rows leaves no trace. */
static int row_compare(const void *left, const void *right)
{
    const double *one = ((const struct table_row *)left)->values;
    const double *other = ((const struct table_row *)right)->values;
    int column = one[0] == other[0];
    return (one[column] > other[column]) - (one[column] < other[column]);
}

static int node_compare(const void *id, const void *node)
{
    int64_t one = *(const int64_t *)id, other = ((const struct node *)node)->id;
    return (one > other) - (one < other);
}

static char *graph_take_nodes(struct graph *graph, const GArray *rows)
{
    if (rows->len > NODES_MAX)
        return g_strdup_printf("has %u nodes, and the most is %d", rows->len, NODES_MAX);
    graph->nodes = ARENA_NEW(graph->arena, struct node, rows->len);
    for (graph->count = 0; graph->count < rows->len; graph->count++) {
        const struct table_row *row = &g_array_index(rows, struct table_row, graph->count);
        if (graph->count > 0 && row[-1].values[0] == row->values[0])
            return g_strdup_printf("line %zu: node %.0f is also on line %zu", row->line,
                                   row->values[0], row[-1].line);
        graph->nodes[graph->count] =
            (struct node){ (int64_t)row->values[0], { row->values[1], row->values[2] } };
    }
    graph_index(graph);
    return NULL;
}

/* The same nodes, with every street turned round. */
static struct graph graph_reversed(const struct graph *graph)
{
    struct graph reversed = *graph;
    reversed.nodes = ARENA_NEW(graph->arena, struct node, graph->count);
    for (size_t i = 0; i < graph->count; i++)
        reversed.nodes[i] = (struct node){ .out = graph->nodes[i].in, .in = graph->nodes[i].out };
    return reversed;
}

static char *graph_check_ways(struct graph *graph)
{
    struct graph reversed = graph_reversed(graph);
    for (int i = 1; i < (int)graph->count; i++) {
        bool inward = graph_time_s(graph, i, 0) > crossing_max_s;
        if (inward || graph_time_s(&reversed, i, 0) > crossing_max_s)
            return g_strdup_printf("has no way from node %" PRId64 " to node %" PRId64
                                   " within a day; keep only nodes that all reach each other",
                                   graph->nodes[inward ? i : 0].id,
                                   graph->nodes[inward ? 0 : i].id);
    }
    return NULL;
}

static char *graph_take_edges(struct graph *graph, const GArray *rows)
{
    struct edge *edge = ARENA_NEW(graph->arena, struct edge, 2 * (size_t)rows->len);
    for (size_t i = 0; i < rows->len; i++) {
        const struct table_row *row = &g_array_index(rows, struct table_row, i);
        struct node *ends[2];
        for (int end = 0; end < 2; end++) {
            int64_t id = (int64_t)row->values[end];
            ends[end] = bsearch(&id, graph->nodes, graph->count, sizeof(struct node), node_compare);
            if (!ends[end])
                return g_strdup_printf("line %zu: node %" PRId64 " is not in the file of nodes",
                                       row->line, id);
        }
        double time_s = fmax(edge_min_s, row->values[2]);
        *edge = (struct edge){ (int)(ends[1] - graph->nodes), time_s, ends[0]->out };
        ends[0]->out = edge++;
        *edge = (struct edge){ (int)(ends[0] - graph->nodes), time_s, ends[1]->in };
        ends[1]->in = edge++;
    }
    return graph_check_ways(graph);
}

static char *graph_read(struct graph *graph, const char *path, const struct table_column *columns,
                        char *(*take)(struct graph *graph, const GArray *rows))
{
    g_autofree char *fault = NULL;
    g_autoptr(GArray) rows = table_load(path, columns, &fault);
    if (rows) {
        g_array_sort(rows, row_compare);
        fault = take(graph, rows);
    }
    return fault ? g_strconcat(path, " ", fault, NULL) : NULL;
}

char *graph_load(struct graph *graph, const char *prefix, struct arena *arena)
{
    *graph = (struct graph){ .arena = arena };
    const char *nodes = arena_printf(arena, "%s_nodes.csv", prefix);
    const char *edges = arena_printf(arena, "%s_edges.csv", prefix);
    return graph_read(graph, nodes, node_columns, graph_take_nodes)
               ?: graph_read(graph, edges, edge_columns, graph_take_edges);
}
