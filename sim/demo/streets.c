/* Builds a street graph from the demo city's embedded map, and routes cars through it. An edge's
 * cost is its length in metres, and every street is two-way. */
#include "demo/streets.h"

#include <jansson.h>

#include "base/assertion.h"
#include "base/embedded.h"
#include "roads/graph.h"

extern const struct embedded demo_files[];

/* The stretch of a street between two junctions. */
struct block {
    int ends[2];
    double length_m;
};

static struct arena arena;
static struct graph graph;
static GArray *blocks;

/* Returns the number of the junction at a GeoJSON position, and adds it if it is new. */
static int junction_add(GArray *junctions, json_t *position)
{
    struct point point = { 0 };
    ASSERT(json_unpack(position, "[F, F]", &point.lon, &point.lat) == 0);
    const struct point *known = (const struct point *)junctions->data;
    for (int i = 0; i < (int)junctions->len; i++)
        if (known[i].lat == point.lat && known[i].lon == point.lon)
            return i;
    return (int)g_array_append_val(junctions, point)->len - 1;
}

static void street_add(GArray *junctions, const json_t *line)
{
    for (size_t i = 1; i < json_array_size(line); i++) {
        int one = junction_add(junctions, json_array_get(line, i - 1));
        int other = junction_add(junctions, json_array_get(line, i));
        ASSERT(one != other);
        const struct point *points = (const struct point *)junctions->data;
        struct block block = { { one, other }, point_distance_m(points[one], points[other]) };
        g_array_append_val(blocks, block);
    }
}

void streets_load(void)
{
    json_auto_t *map = json_loads(embedded_find(demo_files, "streets.geojson")->text, 0, NULL);
    const json_t *features = json_object_get(map, "features");
    g_autoptr(GArray) junctions = g_array_new(false, false, sizeof(struct point));
    blocks = g_array_new(false, false, sizeof(struct block));
    for (size_t i = 0; i < json_array_size(features); i++)
        street_add(junctions,
                   json_object_get(json_object_get(json_array_get(features, i), "geometry"),
                                   "coordinates"));
    ASSERT(blocks->len > 0);

    graph = graph_new((const struct point *)junctions->data, junctions->len, &arena);
    for (size_t i = 0; i < blocks->len; i++) {
        const struct block *block = &g_array_index(blocks, struct block, i);
        graph_add_edge(&graph, block->ends[0], block->ends[1], block->length_m);
        graph_add_edge(&graph, block->ends[1], block->ends[0], block->length_m);
    }
}

struct point streets_place(GRand *random)
{
    return graph.nodes[g_rand_int_range(random, 0, (int)graph.count)].point;
}

/* Returns how much longer the block would be if it went through the point. */
static double block_detour_m(const struct block *block, struct point point)
{
    return point_distance_m(graph.nodes[block->ends[0]].point, point) +
           point_distance_m(point, graph.nodes[block->ends[1]].point) - block->length_m;
}

/* Returns the block that the point lies on. */
static const struct block *block_under(struct point point)
{
    const struct block *all = (const struct block *)blocks->data, *best = all;
    for (const struct block *block = all + 1; block < all + blocks->len; block++)
        if (block_detour_m(block, point) < block_detour_m(best, point))
            best = block;
    return best;
}

/* The car first drives to whichever end of its block is nearer the goal. If the goal cannot be
 * reached, the path ends there. */
GArray *streets_route(struct point from, struct point to)
{
    int goal = graph_nearest_node(&graph, to, INFINITY);
    const int *ends = block_under(from)->ends;
    int at = ends[graph_cost(&graph, ends[1], goal) < graph_cost(&graph, ends[0], goal)];
    GArray *path = path_new(from);
    g_array_append_val(path, graph.nodes[at].point);
    while (at != goal && isfinite(graph_cost(&graph, at, goal))) {
        at = graph_first_edge(&graph, at, goal)->far_node;
        g_array_append_val(path, graph.nodes[at].point);
    }
    return path;
}
