/* Fills in a draft directly, in place of the steps that read OpenStreetMap's tags. */
#include "map-import/streets/timed_graph.h"

#include "map-import/streets/draft.h"

static void draft_add_edges(struct draft *draft, const GArray *edges)
{
    GArray *by_node = pairs_new();
    for (uint32_t i = 0; i < edges->len; i++) {
        const struct timed_edge *edge = &g_array_index(edges, struct timed_edge, i);
        double length_m = map_point_distance_m(extract_node(draft->extract, edge->ends[0])->at,
                                               extract_node(draft->extract, edge->ends[1])->at);
        struct draft_segment segment = { i,
                                         edge->ends,
                                         2,
                                         (float)length_m,
                                         (float)edge->time_s,
                                         { WAY_DRIVABLE,
                                           STREET_TERTIARY,
                                           { ACCESS_OPEN, ACCESS_CLOSED },
                                           { INFINITY, INFINITY } } };
        g_array_append_val(draft->segments, segment);
        g_array_append_vals(draft->lanes, (struct draft_lane[]){ { 2 * i }, { 2 * i + 1 } }, 2);
        pairs_add(by_node, edge->ends[0], 2 * i);
    }
    draft->exits = grouping_new(by_node, draft->extract->nodes->len);
}

static void draft_add_free_turns(struct draft *draft)
{
    draft->first_turns = g_new0(uint32_t, draft->lanes->len + 1);
    for (uint32_t lane = 0; lane < draft->lanes->len; lane++) {
        FOR_EACH_IN_GROUP (to, &draft->exits, lane_last_node(draft, lane))
            if (lane_access(draft, lane) != ACCESS_CLOSED)
                g_array_append_vals(draft->turns, &(struct turn){ *to }, 1);
        draft->first_turns[lane + 1] = draft->turns->len;
    }
}

GBytes *streets_layer_of_graph(const GArray *points, const GArray *edges)
{
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(struct osm_node));
    for (uint32_t i = 0; i < points->len; i++)
        g_array_append_vals(nodes,
                            &(struct osm_node){ i, g_array_index(points, struct map_point, i) }, 1);
    struct extract extract = { .nodes = nodes };
    auto_draft draft = draft_new(&extract);
    draft_add_edges(&draft, edges);
    draft_add_free_turns(&draft);
    draft_mark_connected(&draft);
    g_autoptr(GArray) order = draft_order_segments(&draft);
    return draft_write(&draft, order);
}
