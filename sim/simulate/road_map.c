/* Builds the graph from its two files, and refuses one in which a car could be stranded. */
#include "simulate/road_map.h"

#include <inttypes.h>

#include "input/number_table.h"

#define ID_MAX 1e15

static const double edge_min_s = 0.5, crossing_max_s = 24 * 3600;

static const struct number_column node_columns[] = {
    { "id", "^(node|osm|nodeid|osmid|id)$", 0, ID_MAX, true },
    { "latitude", "^(lat|latitude|y)$", -90, 90 },
    { "longitude", "^(longitude|long?|lng|x)$", -180, 180 },
};

static const struct number_column edge_columns[] = {
    { "from", "^(from|source|origin|u)(node)?(id)?$", 0, ID_MAX, true },
    { "to", "^(to|target|destination|v)(node)?(id)?$", 0, ID_MAX, true },
    { "seconds", "^((travel)?time(s|seconds)?|seconds|durations?)$", 0, 3600 },
};

/* Sorts by id, so that the results do not depend on the order of the rows. */
static int row_compare(const void *left, const void *right)
{
    const double *one = ((const struct number_row *)left)->values;
    const double *other = ((const struct number_row *)right)->values;
    int column = one[0] == other[0];
    return (one[column] > other[column]) - (one[column] < other[column]);
}

static int id_compare(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

static char *map_take_nodes(struct road_map *map, const GArray *rows)
{
    if (rows->len > GRAPH_NODES_MAX)
        return g_strdup_printf("has %u nodes, and the most is %d", rows->len, GRAPH_NODES_MAX);
    g_autofree struct point *points = g_new(struct point, rows->len);
    map->node_ids = ARENA_NEW(map->graph.arena, int64_t, rows->len);
    for (size_t i = 0; i < rows->len; i++) {
        const struct number_row *row = &g_array_index(rows, struct number_row, i);
        if (i > 0 && row[-1].values[0] == row->values[0])
            return g_strdup_printf("line %zu: node %.0f is also on line %zu", row->line,
                                   row->values[0], row[-1].line);
        map->node_ids[i] = (int64_t)row->values[0];
        points[i] = (struct point){ row->values[1], row->values[2] };
    }
    map->graph = graph_new(points, rows->len, map->graph.arena);
    return NULL;
}

/* Every node can reach every other if all of them can reach the first, and be reached from it. */
static char *map_check_connected(struct road_map *map)
{
    struct graph reversed = graph_reversed(&map->graph);
    for (int i = 1; i < (int)map->graph.count; i++) {
        bool inward = graph_cost(&map->graph, i, 0) > crossing_max_s;
        if (inward || graph_cost(&reversed, i, 0) > crossing_max_s)
            return g_strdup_printf("has no way from node %" PRId64 " to node %" PRId64
                                   " within a day; keep only nodes that all reach each other",
                                   map->node_ids[inward ? i : 0], map->node_ids[inward ? 0 : i]);
    }
    return NULL;
}

static char *map_take_edges(struct road_map *map, const GArray *rows)
{
    for (size_t i = 0; i < rows->len; i++) {
        const struct number_row *row = &g_array_index(rows, struct number_row, i);
        int ends[2];
        for (int end = 0; end < 2; end++) {
            int64_t id = (int64_t)row->values[end];
            const int64_t *found =
                bsearch(&id, map->node_ids, map->graph.count, sizeof id, id_compare);
            if (!found)
                return g_strdup_printf("line %zu: node %" PRId64 " is not in the file of nodes",
                                       row->line, id);
            ends[end] = (int)(found - map->node_ids);
        }
        graph_add_edge(&map->graph, ends[0], ends[1], fmax(edge_min_s, row->values[2]));
    }
    return map_check_connected(map);
}

static char *map_read(struct road_map *map, const char *path, const struct number_column *columns,
                      char *(*take)(struct road_map *map, const GArray *rows))
{
    g_autofree char *fault = NULL;
    g_autoptr(GArray) rows = number_table_load(path, columns, &fault);
    if (rows) {
        g_array_sort(rows, row_compare);
        fault = take(map, rows);
    }
    return fault ? g_strconcat(path, " ", fault, NULL) : NULL;
}

static double map_time_s(struct travel_model *travel, struct place from, struct place to)
{
    return graph_cost(&((struct road_map *)travel)->graph, from.node, to.node);
}

char *road_map_load(struct road_map *map, const char *prefix, struct arena *arena)
{
    *map = (struct road_map){ { map_time_s }, { .arena = arena } };
    const char *nodes = arena_printf(arena, "%s_nodes.csv", prefix);
    const char *edges = arena_printf(arena, "%s_edges.csv", prefix);
    return map_read(map, nodes, node_columns, map_take_nodes)
               ?: map_read(map, edges, edge_columns, map_take_edges);
}

bool road_map_snap(const struct road_map *map, struct point point, double radius_m,
                   struct place *place)
{
    int node = graph_nearest_node(&map->graph, point, radius_m);
    if (node >= 0)
        *place = road_map_place(map, node);
    return node >= 0;
}
