/* Contracts the lanes. A lane's higher neighbours need only be handed on to the lowest of them, its
 * parent, which hands them on in its turn. */
#include "roads/hierarchy/hierarchy.h"

#define NO_LANE UINT32_MAX

struct contraction {
    struct grouping turns; /* each lane's higher neighbours by a turn */
    uint32_t *first_child, *next_sibling;
    uint32_t *first_edge;
    GArray *edges;
    uint32_t *merged, *spare; /* two lists, each with room for every lane */
};

static struct grouping turns_by_lower_lane(const struct roads *roads)
{
    GArray *pairs = pairs_new();
    for (uint32_t from = 0; from < roads->lane_count; from++)
        for (uint32_t turn = roads->lanes[from].first_turn;
             turn < roads->lanes[from + 1].first_turn; turn++) {
            uint32_t to = roads->turns[turn].to_lane;
            if (to != from)
                pairs_add(pairs, MIN(from, to), MAX(from, to));
        }
    return grouping_new(pairs, roads->lane_count);
}

/* Merges a rising list into the first `count` of `merged`, and returns their new number. */
static size_t contraction_merge(struct contraction *contraction, size_t count, const uint32_t *more,
                                const uint32_t *more_end)
{
    uint32_t *old = contraction->merged, *out = contraction->spare;
    const uint32_t *at = old, *end = old + count;
    while (at < end || more < more_end) {
        uint32_t one = at < end ? *at : NO_LANE, other = more < more_end ? *more : NO_LANE;
        *out++ = MIN(one, other);
        at += one <= other;
        more += other <= one;
    }
    contraction->merged = contraction->spare;
    contraction->spare = old;
    return out - contraction->merged;
}

static void contraction_take(struct contraction *contraction, uint32_t lane)
{
    const uint32_t *edges = (const uint32_t *)contraction->edges->data;
    const uint32_t *first = contraction->first_edge;
    size_t count = 0;
    FOR_EACH_IN_GROUP (higher, &contraction->turns, lane)
        count = contraction_merge(contraction, count, higher, higher + 1);
    for (uint32_t child = contraction->first_child[lane]; child != NO_LANE;
         child = contraction->next_sibling[child])
        count = contraction_merge(contraction, count, edges + first[child] + 1,
                                  edges + first[child + 1]);
    g_array_append_vals(contraction->edges, contraction->merged, count);
    contraction->first_edge[lane + 1] = contraction->edges->len;
    if (count > 0) {
        uint32_t parent = contraction->merged[0];
        contraction->next_sibling[lane] = contraction->first_child[parent];
        contraction->first_child[parent] = lane;
    }
}

static struct grouping roads_contract(const struct roads *roads)
{
    size_t count = roads->lane_count;
    g_autofree uint32_t *lists = g_new(uint32_t, 4 * count);
    memset(lists, 0xff, count * sizeof *lists);
    struct contraction contraction = { turns_by_lower_lane(roads),
                                       lists,
                                       lists + count,
                                       g_new0(uint32_t, count + 1),
                                       g_array_sized_new(false, false, sizeof(uint32_t), 8 * count),
                                       lists + 2 * count,
                                       lists + 3 * count };
    for (uint32_t lane = 0; lane < count; lane++)
        contraction_take(&contraction, lane);
    grouping_clear(&contraction.turns);
    return (struct grouping){ contraction.first_edge,
                              (uint32_t *)g_array_free(contraction.edges, false) };
}

struct hierarchy hierarchy_new(const struct roads *roads)
{
    struct hierarchy hierarchy = { roads, roads_contract(roads) };
    hierarchy.edge_count = hierarchy.up.first[roads->lane_count];
    hierarchy.lower_ends = g_new(uint32_t, hierarchy.edge_count + 1);
    GArray *pairs = g_array_set_size(pairs_new(), hierarchy.edge_count);
    for (uint32_t lane = 0; lane < roads->lane_count; lane++)
        for (uint32_t edge = hierarchy.up.first[lane]; edge < hierarchy.up.first[lane + 1];
             edge++) {
            hierarchy.lower_ends[edge] = lane;
            g_array_index(pairs, struct pair, edge) =
                (struct pair){ hierarchy.up.items[edge], edge };
        }
    hierarchy.down = grouping_new(pairs, roads->lane_count);
    return hierarchy;
}

void hierarchy_clear(struct hierarchy *hierarchy)
{
    grouping_clear(&hierarchy->up);
    grouping_clear(&hierarchy->down);
    g_clear_pointer(&hierarchy->lower_ends, g_free);
}
