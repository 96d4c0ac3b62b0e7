/* Builds a city's map from the graph, and puts dispatch's questions to it as the daemon does. */
#include "simulate/city_streets.h"

#include "map-import/streets/timed_graph.h"
#include "roads/speeds/traffic.h"

/* The most searches that are remembered. Each takes a few kilobytes. */
enum { SEARCHES_KEPT = 30000 };

/* The map's box reaches this many steps past the outermost junctions, which is about a kilometre.
 */
enum { BOX_MARGIN = 10000 };

static struct roads *graph_import(const struct graph *graph, struct map_box *box)
{
    struct map_point first = map_point_near(&(struct map_box){ 0 }, graph->nodes[0].point);
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct map_point));
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct timed_edge));
    for (uint32_t i = 0; i < graph->count; i++) {
        struct map_point at =
            map_point_near(&(struct map_box){ first, first }, graph->nodes[i].point);
        g_array_append_val(points, at);
        map_box_add(box, (struct map_point){ at.lat - BOX_MARGIN, at.lon - BOX_MARGIN });
        map_box_add(box, (struct map_point){ at.lat + BOX_MARGIN, at.lon + BOX_MARGIN });
        for (const struct edge *edge = graph->nodes[i].out; edge; edge = edge->next)
            g_array_append_vals(edges, &(struct timed_edge){ { i, edge->far_node }, edge->cost },
                                1);
    }
    g_autoptr(GBytes) layer = streets_layer_of_graph(points, edges);
    return roads_open(layer);
}

static double streets_time_s(struct travel_model *model, struct place from, struct place to)
{
    struct city_streets *streets = (struct city_streets *)model;
    struct travel_model *maps = &streets->map_travel->travel;
    if (!streets->junction_times_s || from.node == NO_NODE || to.node == NO_NODE)
        return maps->time_s(maps, from, to);
    float **row = &streets->junction_times_s[to.node];
    *row = *row ?: ARENA_NEW(streets->arena, float, streets->junction_count);
    if ((*row)[from.node] == 0)
        (*row)[from.node] = (float)maps->time_s(maps, from, to);
    return (*row)[from.node];
}

static bool streets_follow(struct travel_model *model, struct place from, struct place to,
                           double for_s, struct progress *progress)
{
    struct travel_model *maps = &((struct city_streets *)model)->map_travel->travel;
    return maps->follow(maps, from, to, for_s, progress);
}

void city_streets_forget(struct city_streets *streets)
{
    if (streets->junction_times_s && streets->map_travel &&
        g_hash_table_size(streets->map_travel->sites) < SEARCHES_KEPT)
        return;
    arena_clear(&streets->searches);
    streets->map_travel = map_travel_new(&streets->maps, 0, &estimated_travel, &streets->searches);
}

static void streets_close(void *opened)
{
    struct city_streets *streets = opened;
    arena_clear(&streets->searches);
    traffic_release(streets->map.traffic);
    roads_close(streets->map.roads);
    g_time_zone_unref(streets->map.zone);
}

struct city_streets *city_streets_new(const struct road_map *map, bool remembers,
                                      struct arena *arena)
{
    struct city_streets *streets = ARENA_NEW(arena, struct city_streets, 1);
    size_t count = map->graph.count;
    *streets = (struct city_streets){
        { streets_time_s, .follow = streets_follow },
        { "simulated", .box = MAP_BOX_EMPTY, .zone = g_time_zone_new_utc() },
        &streets->map,
        { &streets->listed, 1 },
        .junction_times_s = remembers ? ARENA_NEW(arena, float *, count) : NULL,
        .junction_count = count,
        .arena = arena,
    };
    streets->map.roads = graph_import(&map->graph, &streets->map.box);
    streets->map.city_box = streets->map.box;
    streets->map.traffic = traffic_new(streets->map.roads, speeds_open(NULL), NULL);
    city_streets_forget(streets);
    return arena_own(arena, streets, streets_close);
}
