/* Finds the networks: the large sets of lanes within which a car can get from anywhere to anywhere.
 * There may be several, as on islands. A lane counts if it leads to a network, or from one. The
 * rest are scraps, such as a car park whose entrance nobody has mapped. */
#include "map-import/streets/draft.h"

/* A set of lanes is a network if it is this long, or half as long as the longest. */
static const double network_m = 50000;

#define NOT_SEEN UINT32_MAX

struct walk {
    const struct grouping *arcs;
    uint32_t *marks;  /* NOT_SEEN, or the lane from which it was first reached */
    GArray *finished; /* each lane comes after those that were reached through it */
    GArray *stack;    /* of pairs of a lane and its next arc */
};

static struct walk walk_new(const struct grouping *arcs, size_t lanes)
{
    return (struct walk){ arcs, memset(g_new(uint32_t, lanes + 1), 0xff, lanes * sizeof(uint32_t)),
                          g_array_new(false, false, sizeof(uint32_t)), pairs_new() };
}

static void walk_clear(struct walk *walk)
{
    g_free(walk->marks);
    g_array_unref(walk->finished);
    g_array_unref(walk->stack);
}

#define auto_walk __attribute__((cleanup(walk_clear))) struct walk

static void walk_enter(const struct walk *walk, uint32_t lane, uint32_t root)
{
    if (walk->marks[lane] != NOT_SEEN)
        return;
    walk->marks[lane] = root;
    pairs_add(walk->stack, lane, walk->arcs->first[lane]);
}

/* A depth-first search through the lanes that have not been seen. */
static void walk_from(const struct walk *walk, uint32_t root)
{
    for (walk_enter(walk, root, root); walk->stack->len > 0;) {
        struct pair *top = &g_array_index(walk->stack, struct pair, walk->stack->len - 1);
        if (top->item < walk->arcs->first[top->key + 1]) {
            walk_enter(walk, walk->arcs->items[top->item++], root);
        } else {
            g_array_append_val(walk->finished, top->key);
            g_array_set_size(walk->stack, walk->stack->len - 1);
        }
    }
}

static struct grouping draft_arcs(const struct draft *draft, bool is_reversed)
{
    GArray *pairs = pairs_new();
    for (uint32_t from = 0; from < draft->lanes->len; from++)
        for (const struct turn *turn = draft_turns_of(draft, from);
             turn < draft_turns_of(draft, from + 1); turn++)
            pairs_add(pairs, is_reversed ? turn->to_lane : from,
                      is_reversed ? from : turn->to_lane);
    return grouping_new(pairs, draft->lanes->len);
}

/* Returns the length of each strongly connected set, at one of its lanes, and -1 at every other.
 * This is Kosaraju's algorithm. */
static double *components_measure(const struct draft *draft, const struct grouping *forward,
                                  const struct grouping *backward)
{
    size_t count = draft->lanes->len;
    auto_walk order = walk_new(forward, count);
    auto_walk components = walk_new(backward, count);
    double *lengths_m = g_new(double, count);
    for (uint32_t lane = 0; lane < count; lane++) {
        walk_from(&order, lane);
        lengths_m[lane] = -1;
    }
    for (size_t i = count; i-- > 0;)
        walk_from(&components, g_array_index(order.finished, uint32_t, i));
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t original = draft_lane(draft, lane)->original;
        const struct draft_segment *segment = lane_segment(draft, original);
        double *length_m = &lengths_m[components.marks[lane]];
        if (lane_access(draft, original) && segment->street.street_class != STREET_FERRY)
            *length_m = fmax(0, *length_m) + segment->length_m;
    }
    return lengths_m;
}

void draft_mark_connected(struct draft *draft)
{
    size_t count = draft->lanes->len;
    auto_grouping forward = draft_arcs(draft, false);
    auto_grouping backward = draft_arcs(draft, true);
    g_autofree double *lengths_m = components_measure(draft, &forward, &backward);
    double longest_m = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        longest_m = fmax(longest_m, lengths_m[lane]);

    auto_walk from_networks = walk_new(&forward, count);
    auto_walk to_networks = walk_new(&backward, count);
    for (uint32_t lane = 0; lane < count; lane++)
        if (lengths_m[lane] >= fmin(network_m, longest_m / 2)) {
            walk_from(&from_networks, lane);
            walk_from(&to_networks, lane);
        }
    for (uint32_t lane = 0; lane < count; lane++) {
        draft_lane(draft, lane)->can_arrive = from_networks.marks[lane] != NOT_SEEN;
        draft_lane(draft, lane)->can_leave = to_networks.marks[lane] != NOT_SEEN;
    }
}
