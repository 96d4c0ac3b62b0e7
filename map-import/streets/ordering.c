/* Orders the segments by nested dissection, with METIS: the few that cut the map in two come last,
 * and so on within each half. Ordering whole segments is quicker than ordering lanes, and finds
 * smaller cuts. */
#include <metis.h>

#include "base/assertion.h"
#include "map-import/streets/draft.h"

G_STATIC_ASSERT(sizeof(idx_t) == sizeof(uint32_t));

/* METIS's graph has a vertex for each connected segment, which weighs as many as its lanes. */
struct vertices {
    uint32_t *of_segment;
    GArray *segments, *weights;
};

static uint32_t lane_vertex(const struct draft *draft, const struct vertices *vertices,
                            uint32_t lane)
{
    return vertices->of_segment[draft_lane(draft, lane)->original / 2];
}

static void vertices_fill(const struct draft *draft, const struct vertices *vertices)
{
    g_autofree idx_t *weights = g_new0(idx_t, draft->segments->len);
    for (uint32_t lane = 0; lane < draft->lanes->len; lane++)
        weights[draft_lane(draft, lane)->original / 2] += draft_lane_is_connected(draft, lane);
    for (uint32_t segment = 0; segment < draft->segments->len; segment++) {
        if (weights[segment] == 0)
            continue;
        vertices->of_segment[segment] = vertices->segments->len;
        g_array_append_val(vertices->segments, segment);
        g_array_append_val(vertices->weights, weights[segment]);
    }
}

/* METIS takes no loops, and no edge twice. */
static void neighbours_drop_repeats(struct grouping *neighbours, size_t count)
{
    g_autofree uint32_t *listed_by = g_new0(uint32_t, count);
    for (uint32_t vertex = 0, at = 0, kept = 0; vertex < count;
         neighbours->first[++vertex] = kept) {
        listed_by[vertex] = vertex + 1;
        for (; at < neighbours->first[vertex + 1]; at++) {
            uint32_t other = neighbours->items[at];
            if (listed_by[other] != vertex + 1)
                neighbours->items[kept++] = other;
            listed_by[other] = vertex + 1;
        }
    }
}

static struct grouping vertices_join(const struct draft *draft, const struct vertices *vertices)
{
    GArray *pairs = pairs_new();
    for (uint32_t from = 0; from < draft->lanes->len; from++)
        for (const struct turn *turn = draft_turns_of(draft, from);
             turn < draft_turns_of(draft, from + 1); turn++) {
            if (!draft_lane_is_connected(draft, from) ||
                !draft_lane_is_connected(draft, turn->to_lane))
                continue;
            uint32_t one = lane_vertex(draft, vertices, from);
            uint32_t other = lane_vertex(draft, vertices, turn->to_lane);
            pairs_add(pairs, one, other);
            pairs_add(pairs, other, one);
        }
    struct grouping neighbours = grouping_new(pairs, vertices->segments->len);
    neighbours_drop_repeats(&neighbours, vertices->segments->len);
    return neighbours;
}

GArray *draft_order_segments(const struct draft *draft)
{
    g_autofree uint32_t *of_segment = g_new0(uint32_t, draft->segments->len);
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(idx_t));
    struct vertices vertices = { of_segment, segments, weights };
    vertices_fill(draft, &vertices);
    auto_grouping neighbours = vertices_join(draft, &vertices);

    idx_t count = (idx_t)segments->len, options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_NSEPS] = 3;
    options[METIS_OPTION_CCORDER] = 1;
    g_autofree idx_t *in_order = g_new(idx_t, count), *ranks = g_new(idx_t, count);
    ASSERT(count == 0 ||
           METIS_NodeND(&count, (idx_t *)neighbours.first, (idx_t *)neighbours.items,
                        (idx_t *)weights->data, options, in_order, ranks) == METIS_OK);
    GArray *ordered = g_array_sized_new(false, false, sizeof(uint32_t), count);
    for (idx_t rank = 0; rank < count; rank++)
        g_array_append_val(ordered, g_array_index(segments, uint32_t, in_order[rank]));
    return ordered;
}
