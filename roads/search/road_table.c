/* Answers a table with sweeps over only the part of the hierarchy that its points can reach, after
 * Delling, Goldberg and Werneck's RPHAST (2011). Searches from the side that has fewer points climb
 * the hierarchy, eight at a time in one vector, and then come down to all points of the other side
 * together. What those points have in common is then visited once, and not once for each. */
#include "roads/search/road_table.h"

enum { WIDTH = 8 };
typedef int32_t weight_vector __attribute__((vector_size(WIDTH * sizeof(int32_t)), aligned(4)));

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* One side's points, and the lanes above them. A lane comes after every lane that is above it. */
struct table_side {
    enum drive_end end;
    struct snaps snaps;
    GPtrArray *seeds; /* a GArray for each point */
    GArray *lanes;
    size_t stride; /* between its points, in the table */
};

struct table {
    const struct road_metric *metric;
    struct table_side few, many;
    uint32_t *slots; /* each lane's place in `vectors`, or NO_WAY */
    GArray *slotted_lanes;
    weight_vector *vectors;
    uint32_t *weights;
};

/* Adds the lanes from this one upward, as far as they are not yet marked. */
static void lanes_add_above(GArray *lanes, uint32_t lane, const uint32_t *parents, uint32_t *marks)
{
    size_t count = 0;
    for (uint32_t at = lane; at != NO_PARENT && marks[at] == NO_WAY; at = parents[at], count++)
        marks[at] = 0;
    g_array_set_size(lanes, lanes->len + count);
    for (size_t i = 1; i <= count; i++, lane = parents[lane])
        g_array_index(lanes, uint32_t, lanes->len - i) = lane;
}

static void lanes_unmark(const GArray *lanes, uint32_t *marks)
{
    for (size_t i = 0; i < lanes->len; i++)
        marks[g_array_index(lanes, uint32_t, i)] = NO_WAY;
}

static struct table_side table_side_new(const struct table *table, struct snaps snaps,
                                        enum drive_end end, size_t stride, struct arena *arena)
{
    GPtrArray *all_seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    GArray *lanes = g_array_sized_new(false, false, sizeof(uint32_t), 4096);
    for (size_t i = 0; i < snaps.count; i++) {
        GArray *seeds = snap_seeds(table->metric, &snaps.items[i], end);
        g_ptr_array_add(all_seeds, seeds);
        for (size_t j = 0; j < seeds->len; j++)
            lanes_add_above(lanes, g_array_index(seeds, struct seed, j).label.lane,
                            table->metric->parents, table->slots);
    }
    lanes_unmark(lanes, table->slots);
    return (struct table_side){ end, snaps,
                                arena_own(arena, all_seeds, (GDestroyNotify)g_ptr_array_unref),
                                arena_own(arena, lanes, (GDestroyNotify)g_array_unref), stride };
}

static void table_give_slots(struct table *table, const GArray *lanes)
{
    for (size_t i = 0; i < lanes->len; i++) {
        uint32_t lane = g_array_index(lanes, uint32_t, i);
        if (table->slots[lane] != NO_WAY)
            continue;
        table->slots[lane] = table->slotted_lanes->len;
        g_array_append_val(table->slotted_lanes, lane);
    }
}

/* Lowers each weight to the other vector's plus `more`. */
static inline void vector_relax(weight_vector *vector, const weight_vector *other, uint32_t more)
{
    weight_vector offered = *other + (int32_t)more, is_less = offered < *vector;
    *vector = (offered & is_less) | (*vector & ~is_less);
}

static inline bool vector_is_unreached(const weight_vector *vector)
{
    int32_t all = NO_WAY;
    for (int i = 0; i < WIDTH; i++)
        all &= (*vector)[i];
    return all == NO_WAY;
}

WIDEST_VECTORS static void table_climb(const struct table *table)
{
    const struct arc_lists *lists = &table->metric->sides[table->few.end];
    const uint32_t *slots = table->slots;
    weight_vector *vectors = table->vectors;
    for (size_t i = table->few.lanes->len; i-- > 0;) {
        uint32_t lane = g_array_index(table->few.lanes, uint32_t, i);
        weight_vector here = vectors[slots[lane]];
        if (vector_is_unreached(&here))
            continue;
        const struct arc *end = lists->arcs + lists->first[lane + 1];
        for (const struct arc *arc = lists->arcs + lists->first[lane]; arc < end; arc++)
            vector_relax(&vectors[slots[arc->head]], &here, arc->weight);
    }
}

WIDEST_VECTORS static void table_descend(const struct table *table)
{
    const struct arc_lists *lists = &table->metric->sides[table->many.end];
    const uint32_t *slots = table->slots;
    weight_vector *vectors = table->vectors;
    for (size_t i = 0; i < table->many.lanes->len; i++) {
        uint32_t lane = g_array_index(table->many.lanes, uint32_t, i);
        weight_vector here = vectors[slots[lane]];
        const struct arc *end = lists->arcs + lists->first[lane + 1];
        for (const struct arc *arc = lists->arcs + lists->first[lane]; arc < end; arc++)
            vector_relax(&here, &vectors[slots[arc->head]], arc->weight);
        vectors[slots[lane]] = here;
    }
}

static void table_seed(const struct table *table, size_t first, size_t count)
{
    for (size_t slot = 0; slot < table->slotted_lanes->len; slot++)
        table->vectors[slot] = (weight_vector){ 0 } + NO_WAY;
    for (size_t i = 0; i < count; i++) {
        const GArray *seeds = table->few.seeds->pdata[first + i];
        for (size_t j = 0; j < seeds->len; j++) {
            struct label seed = g_array_index(seeds, struct seed, j).label;
            weight_vector *vector = &table->vectors[table->slots[seed.lane]];
            (*vector)[i] = MIN((*vector)[i], (int32_t)seed.weight);
        }
    }
}

static void table_collect(const struct table *table, size_t first, size_t count)
{
    for (size_t other = 0; other < table->many.snaps.count; other++) {
        const GArray *seeds = table->many.seeds->pdata[other];
        weight_vector best = (weight_vector){ 0 } + NO_WAY;
        for (size_t j = 0; j < seeds->len; j++) {
            struct label seed = g_array_index(seeds, struct seed, j).label;
            vector_relax(&best, &table->vectors[table->slots[seed.lane]], seed.weight);
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t *weight =
                &table->weights[(first + i) * table->few.stride + other * table->many.stride];
            *weight = MIN(*weight, (uint32_t)best[i]);
        }
    }
}

void road_table_fill(const struct road_metric *metric, struct snaps from, struct snaps to,
                     uint32_t *weights)
{
    for (size_t row = 0; row < from.count; row++)
        for (size_t column = 0; column < to.count; column++)
            weights[row * to.count + column] =
                snaps_meet(metric, &from.items[row], &to.items[column]).weight;

    auto_arena arena = { 0 };
    g_autoptr(GArray) slotted_lanes = g_array_new(false, false, sizeof(uint32_t));
    struct table table = { metric, .slots = roads_borrow_weights(metric->roads),
                           .slotted_lanes = slotted_lanes, .weights = weights };
    struct table_side origins = table_side_new(&table, from, ORIGIN, to.count, &arena);
    struct table_side destinations = table_side_new(&table, to, DESTINATION, 1, &arena);
    table.few = from.count <= to.count ? origins : destinations;
    table.many = from.count <= to.count ? destinations : origins;
    table_give_slots(&table, table.many.lanes);
    table_give_slots(&table, table.few.lanes);
    table.vectors = arena_own(&arena, g_new(weight_vector, slotted_lanes->len + 1), g_free);
    for (size_t first = 0; first < table.few.snaps.count; first += WIDTH) {
        size_t count = MIN(WIDTH, table.few.snaps.count - first);
        table_seed(&table, first, count);
        table_climb(&table);
        table_descend(&table);
        table_collect(&table, first, count);
    }
    lanes_unmark(slotted_lanes, table.slots);
    roads_return_weights(metric->roads, table.slots);
}
