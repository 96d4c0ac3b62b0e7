/* Random towns, written as OpenStreetMap XML and imported. Junctions lie on a grid, and a street
 * has a bend of its own between each two, by which a test can tell from a route's points alone
 * which ways it drove. */
#pragma once

#include "unit.h"

#include <glib/gstdio.h>

#include "map-import/streets/streets.h"
#include "roads/roads.h"

enum { BLOCK_STEPS = 1500, NODES_MAX = 1024, RUN_NODES_MAX = 12 };

static const struct map_box world = { { -90000000, -180000000 }, { 90000000, 180000000 } };

#define PICK(town, choices) (choices)[town_draw(town, 0, G_N_ELEMENTS(choices))]
#define TAG(key, value) "<tag k='" key "' v='" value "'/>"

/* A node's id is its place in the array, and the junctions come first. */
struct town_node {
    struct map_point at;
    bool is_bollard;
    int closed_from; /* the node from which a one-way street may not be driven to here, or -1 */
};

/* One direction of a way that joins two junctions, and may be driven so. */
struct hop {
    int way, from, bend, to;
};

/* The nodes from the bend of its "from" way to the bend of its "to" way. */
struct restriction {
    bool is_only;
    int nodes[RUN_NODES_MAX];
    size_t count;
};

struct town {
    GRand *random;
    int side, river; /* no street leads east from the column `river` */
    bool is_regular; /* whether streets are alike, so that many routes tie */
    struct town_node nodes[NODES_MAX];
    int node_count, last_id;
    GArray *hops, *restrictions;
    GString *xml;
    struct roads *roads;
};

static int town_draw(const struct town *town, int least, int end)
{
    return g_rand_int_range(town->random, least, end);
}

static bool town_one_in(const struct town *town, int count)
{
    return town_draw(town, 0, count) == 0;
}

/* Returns -1 if there is none. */
static int town_node_at(const struct town *town, struct map_point at)
{
    for (int i = 0; i < town->node_count; i++)
        if (town->nodes[i].at.lat == at.lat && town->nodes[i].at.lon == at.lon)
            return i;
    return -1;
}

static struct map_point town_near(const struct town *town, struct map_point at, int steps)
{
    at.lat += town_draw(town, -steps, steps + 1);
    at.lon += town_draw(town, -steps, steps + 1);
    return at;
}

static int town_add_node(struct town *town, struct map_point at, int scatter_steps)
{
    static const char *const kinds[] = { TAG("barrier", "bollard"),
                                         TAG("barrier", "gate") TAG("access", "private"),
                                         TAG("highway", "traffic_signals") };
    at = town_near(town, at, town->is_regular ? 0 : scatter_steps);
    while (town_node_at(town, at) >= 0)
        at = town_near(town, at, 50);
    const char *tags = town_one_in(town, 12) ? PICK(town, kinds) : "";
    assert_true(town->node_count < NODES_MAX);
    town->nodes[town->node_count] = (struct town_node){ at, tags == kinds[0], -1 };
    g_string_append_printf(town->xml, "<node id='%d' lat='%.6f' lon='%.6f'>%s</node>\n",
                           town->node_count, at.lat / 1e6, at.lon / 1e6, tags);
    return town->node_count++;
}

static int town_add_bend(struct town *town, int from, int to)
{
    struct map_point one = town->nodes[from].at, other = town->nodes[to].at;
    return town_add_node(
        town, (struct map_point){ (one.lat + other.lat) / 2, (one.lon + other.lon) / 2 }, 500);
}

/* Now and then it names a node twice running, as real ways do. */
static void town_write_way(struct town *town, const int *nodes, int count, const char *one_way)
{
    static const char *const highways[] = { "residential", "residential", "service", "primary",
                                            "motorway" };
    static const char *const extras[] = { TAG("maxspeed", "10"),    TAG("maxspeed", "30 mph"),
                                          TAG("maxspeed", "100"),   TAG("maxspeed:forward", "5"),
                                          TAG("access", "private"), TAG("tunnel", "yes") };
    g_string_append_printf(town->xml, "<way id='%d'>", ++town->last_id);
    for (int i = 0; i < count; i += !town_one_in(town, 30))
        g_string_append_printf(town->xml, "<nd ref='%d'/>", nodes[i]);
    const char *highway = town->is_regular ? highways[0] : PICK(town, highways);
    g_string_append_printf(town->xml, TAG("highway", "%s") TAG("oneway", "%s") "%s</way>\n",
                           highway, one_way,
                           !town->is_regular && town_one_in(town, 2) ? PICK(town, extras) : "");
}

static void town_add_street(struct town *town, int from, int to)
{
    int bend = town_add_bend(town, from, to), kind = town_draw(town, 0, 7);
    bool forward = kind != 0, backward = kind != 1;
    town_write_way(town, (int[]){ from, bend, to }, 3, !forward ? "-1" : backward ? "no" : "yes");
    town->nodes[bend].closed_from = !forward ? from : !backward ? to : -1;
    if (forward)
        g_array_append_vals(town->hops, &(struct hop){ town->last_id, from, bend, to }, 1);
    if (backward)
        g_array_append_vals(town->hops, &(struct hop){ town->last_id, to, bend, from }, 1);
}

/* A loop, and a way through three junctions, which the import has to cut. */
static void town_add_oddities(struct town *town, int at)
{
    int north = at + town->side, beyond = north + town->side;
    if (town_one_in(town, 10)) {
        int out = town_add_bend(town, at, at), back = town_add_bend(town, at, at);
        town_write_way(town, (int[]){ at, out, back, at }, 4, town_one_in(town, 2) ? "yes" : "no");
    }
    if (beyond < town->side * town->side && town_one_in(town, 10)) {
        int first = town_add_bend(town, at, north), second = town_add_bend(town, north, beyond);
        town_write_way(town, (int[]){ at, first, north, second, beyond }, 5, "no");
    }
}

/* Neighbours are joined by one street, or by none, or by two side by side. */
static void town_add_streets(struct town *town, struct map_point corner)
{
    static const int counts[] = { 0, 1, 1, 1, 1, 1, 1, 2 };
    int side = town->side;
    for (int at = 0; at < side * side; at++)
        town_add_node(town,
                      (struct map_point){ corner.lat + at / side * BLOCK_STEPS,
                                          corner.lon + at % side * BLOCK_STEPS },
                      400);
    for (int at = 0; at < side * side; at++) {
        bool leads_east = at % side != side - 1 && at % side != town->river;
        for (int i = leads_east ? PICK(town, counts) : 0; i > 0; i--)
            town_add_street(town, at, at + 1);
        for (int i = at / side < side - 1 ? PICK(town, counts) : 0; i > 0; i--)
            town_add_street(town, at, at + side);
        town_add_oddities(town, at);
    }
}

/* Returns how many hops it drove. It visits no junction twice, so that only one drive fits the
 * ways, except that a walk of two hops may turn back. */
static size_t town_walk(const struct town *town, struct hop *walk, size_t most)
{
    bool is_visited[NODES_MAX] = { 0 };
    size_t count = 0;
    for (int tries = 0; tries < 1000 && count < most; tries++) {
        struct hop hop = g_array_index(town->hops, struct hop, town_draw(town, 0, town->hops->len));
        if (count > 0 && (hop.from != walk[count - 1].to || (most > 2 && is_visited[hop.to])))
            continue;
        is_visited[hop.from] = true;
        walk[count++] = hop;
    }
    return count;
}

static void town_write_member(const struct town *town, const char *type, int id, const char *role)
{
    g_string_append_printf(town->xml, "<member type='%s' ref='%d' role='%s'/>", type, id, role);
}

static void town_add_restriction(struct town *town)
{
    struct hop walk[5];
    size_t count = town_walk(town, walk, town_draw(town, 2, G_N_ELEMENTS(walk) + 1));
    if (count < 2)
        return;
    struct restriction restriction = { town_one_in(town, 6), .count = 2 * count - 1 };
    g_string_append_printf(town->xml, "<relation id='%d'>", ++town->last_id);
    for (size_t i = 0; i < count; i++) {
        restriction.nodes[2 * i] = walk[i].bend;
        restriction.nodes[2 * i + 1] = walk[i].to;
        town_write_member(town, "way", walk[i].way, i == 0 ? "from" : i + 1 < count ? "via" : "to");
    }
    if (count == 2)
        town_write_member(town, "node", walk[0].to, "via");
    g_string_append_printf(town->xml, TAG("type", "restriction") TAG("restriction", "%s_left_turn"),
                           restriction.is_only ? "only" : "no");
    g_string_append(town->xml, "</relation>\n");
    g_array_append_val(town->restrictions, restriction);
}

static struct roads *xml_import(const char *xml)
{
    g_autofree char *path = NULL, *fault = NULL;
    g_close(g_file_open_tmp("town-XXXXXX.osm", &path, NULL), NULL);
    assert_true(g_file_set_contents_full(path, xml, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct extract *extract = extract_read(path, world, NULL, &fault);
    g_unlink(path);
    assert_string_equal(fault ?: "", "");
    g_autoptr(GString) summary = g_string_new("");
    g_autoptr(GBytes) layer = streets_layer_build(extract, summary);
    extract_free(extract);
    assert_null(strstr(summary->str, "fit no drivable streets"));
    return roads_open(layer);
}

static struct town *town_new(uint32_t seed)
{
    static const struct map_point corners[] = { { 0, -3000 },
                                                { 40700000, -74000000 },
                                                { -65000000, 170000000 } };
    struct town *town = g_new0(struct town, 1);
    town->random = g_rand_new_with_seed(seed);
    town->side = town_draw(town, 3, 10);
    town->river = town_one_in(town, 3) ? town_draw(town, 0, town->side) : -1;
    town->is_regular = town_one_in(town, 4);
    town->hops = g_array_new(false, false, sizeof(struct hop));
    town->restrictions = g_array_new(false, false, sizeof(struct restriction));
    town->xml = g_string_new("<osm version='0.6'>\n");
    town_add_streets(town, PICK(town, corners));
    for (int i = town_draw(town, 0, town->side * town->side); i > 0; i--)
        town_add_restriction(town);
    town->roads = xml_import(g_string_append(town->xml, "</osm>\n")->str);
    return town;
}

static void town_free(struct town *town)
{
    roads_close(town->roads);
    g_string_free(town->xml, true);
    g_array_unref(town->restrictions);
    g_array_unref(town->hops);
    g_rand_free(town->random);
    g_free(town);
}

/* Most points are among the streets, some are exactly on a node, and a few are far outside. */
static struct point town_draw_point(const struct town *town)
{
    static const int scatters[] = { 0, 0, 30, 700, 700, 700, 700, 9000 };
    struct map_point at = town->nodes[town_draw(town, 0, town->node_count)].at;
    return map_point_degrees(town_near(town, at, PICK(town, scatters)));
}
