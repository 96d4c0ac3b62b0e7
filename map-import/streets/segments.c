/* Cuts ways at junctions and barriers, and wherever the file lacks their nodes. */
#include "map-import/streets/draft.h"

/* A node that is used this often ends a segment. */
enum { JUNCTION_USES = 2 };

static void way_count_uses(struct draft *draft, const struct osm_way *way, uint8_t *uses)
{
    bool is_cut = false;
    for (uint32_t i = 0; i < way->node_count; i++) {
        uint32_t node = way->nodes[i];
        is_cut |= node == OSM_MISSING;
        if (node == OSM_MISSING || (i > 0 && node == way->nodes[i - 1]))
            continue;
        enum access access = node_access(extract_node(draft->extract, node)->tags);
        draft->tally.barriers += access != ACCESS_OPEN && uses[node] == 0;
        uses[node] = access == ACCESS_OPEN && uses[node] == 0 ? 1 : JUNCTION_USES;
    }
    draft->tally.cut_ways += is_cut;
}

static void segment_add(struct draft *draft, struct draft_segment segment)
{
    bool moves = false;
    for (uint32_t i = 1; i < segment.node_count; i++) {
        const struct osm_node *from = extract_node(draft->extract, segment.nodes[i - 1]);
        const struct osm_node *to = extract_node(draft->extract, segment.nodes[i]);
        segment.length_m += (float)map_point_distance_m(from->at, to->at);
        segment.delay_s += i > 1 ? (float)node_delay_s(from->tags) : 0;
        moves |= from != to;
    }
    if (moves)
        g_array_append_val(draft->segments, segment);
}

static void way_cut(struct draft *draft, uint32_t index, struct street street, const uint8_t *uses)
{
    const struct osm_way *way = extract_way(draft->extract, index);
    const uint32_t *nodes = way->nodes;
    for (uint32_t first = 0, last = 0; last < way->node_count; last++) {
        if (nodes[last] == OSM_MISSING) {
            first = last + 1;
        } else if (last + 1 == way->node_count || nodes[last + 1] == OSM_MISSING ||
                   uses[nodes[last]] == JUNCTION_USES) {
            segment_add(draft, (struct draft_segment){ index, nodes + first, last - first + 1,
                                                       .street = street });
            first = last;
        }
    }
}

static void draft_add_lanes(struct draft *draft)
{
    GArray *by_way = pairs_new(), *by_node = pairs_new();
    for (uint32_t lane = 0; lane < 2 * draft->segments->len; lane++) {
        g_array_append_vals(draft->lanes, &(struct draft_lane){ lane }, 1);
        if (lane % 2 == 0)
            pairs_add(by_way, lane_segment(draft, lane)->way, lane / 2);
        if (lane_access(draft, lane) != ACCESS_CLOSED)
            pairs_add(by_node, lane_node(draft, lane, 0), lane);
    }
    draft->way_segments = grouping_new(by_way, draft->extract->ways->len);
    draft->exits = grouping_new(by_node, draft->extract->nodes->len);
}

void draft_add_segments(struct draft *draft)
{
    const struct extract *extract = draft->extract;
    g_autofree uint8_t *uses = g_new0(uint8_t, extract->nodes->len);
    g_autofree struct street *streets = g_new(struct street, extract->ways->len);
    for (uint32_t way = 0; way < extract->ways->len; way++) {
        streets[way] = street_from_tags(extract_way(extract, way)->tags);
        draft->tally.ways[streets[way].verdict]++;
        if (streets[way].verdict != WAY_DRIVABLE)
            continue;
        draft->tally.one_ways += !streets[way].access[0] || !streets[way].access[1];
        way_count_uses(draft, extract_way(extract, way), uses);
    }
    for (uint32_t way = 0; way < extract->ways->len; way++)
        if (streets[way].verdict == WAY_DRIVABLE)
            way_cut(draft, way, streets[way], uses);
    draft_add_lanes(draft);
}
