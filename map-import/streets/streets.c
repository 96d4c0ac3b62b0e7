/* Runs the steps of draft.h, and writes the draft out with its lanes in the hierarchy's order. */
#include "map-import/streets/streets.h"

#include "map-import/streets/draft.h"
#include "map-import/summary.h"
#include "roads/layers/layer.h"

/* This keeps a route's time well below RESTRICTED_WEIGHT, however slow its traffic. */
static const double lane_most_s = 3 * 3600;

struct writing {
    const struct draft *draft;
    GArray *arrays[STREET_ARRAYS];
    GArray *draft_lanes; /* of each lane that is written */
    uint32_t *numbers;   /* each draft lane's number in the layer, or NO_LANE */
};

static void writing_add_lane(const struct writing *writing, uint32_t index)
{
    const struct draft_lane *draft = draft_lane(writing->draft, index);
    const struct draft_segment *segment = lane_segment(writing->draft, draft->original);
    double time_s =
        segment->length_m / segment->street.speed_mps[draft->original % 2] + segment->delay_s;
    struct lane lane = { writing->arrays[STREET_SEGMENTS]->len - 1,
                         .weight = 1 + (uint32_t)(fmin(time_s, lane_most_s) * WEIGHT_PER_S),
                         .is_backward = draft->original % 2,
                         .is_copy = draft->original != index,
                         .can_leave = draft->can_leave,
                         .can_arrive = draft->can_arrive };
    writing->numbers[index] = writing->draft_lanes->len;
    g_array_append_val(writing->draft_lanes, index);
    g_array_append_val(writing->arrays[STREET_LANES], lane);
}

static void writing_add_segment(const struct writing *writing, const struct draft_segment *draft)
{
    struct segment segment = { writing->arrays[STREET_POINTS]->len,
                               writing->arrays[STREET_LANES]->len,
                               draft->length_m,
                               draft->street.name_hash,
                               draft->street.street_class,
                               draft->street.is_tunnel };
    g_array_append_val(writing->arrays[STREET_SEGMENTS], segment);
    for (uint32_t i = 0; i < draft->node_count; i++)
        g_array_append_vals(writing->arrays[STREET_POINTS],
                            &extract_node(writing->draft->extract, draft->nodes[i])->at, 1);
}

static void writing_add_segments(const struct writing *writing, const GArray *order)
{
    const struct draft *draft = writing->draft;
    GArray *pairs = pairs_new();
    for (uint32_t lane = 0; lane < draft->lanes->len; lane++) {
        writing->numbers[lane] = NO_LANE;
        if (draft_lane_is_connected(draft, lane))
            pairs_add(pairs, draft_lane(draft, lane)->original / 2, lane);
    }
    auto_grouping lanes = grouping_new(pairs, draft->segments->len);
    for (size_t i = 0; i < order->len; i++) {
        uint32_t segment = g_array_index(order, uint32_t, i);
        writing_add_segment(writing, lane_segment(draft, 2 * segment));
        FOR_EACH_IN_GROUP (lane, &lanes, segment)
            writing_add_lane(writing, *lane);
    }
    writing_add_segment(writing, &(struct draft_segment){ 0 });
}

static void writing_add_turns(const struct writing *writing)
{
    GArray *lanes = writing->arrays[STREET_LANES], *turns = writing->arrays[STREET_TURNS];
    for (size_t i = 0; i < lanes->len; i++) {
        uint32_t from = g_array_index(writing->draft_lanes, uint32_t, i);
        g_array_index(lanes, struct lane, i).first_turn = turns->len;
        for (const struct turn *turn = draft_turns_of(writing->draft, from);
             turn < draft_turns_of(writing->draft, from + 1); turn++)
            if (writing->numbers[turn->to_lane] != NO_LANE)
                g_array_append_vals(
                    turns, &(struct turn){ writing->numbers[turn->to_lane], turn->weight }, 1);
    }
    g_array_append_vals(lanes, &(struct lane){ .first_turn = turns->len }, 1);
}

GBytes *draft_write(const struct draft *draft, const GArray *order)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct map_point));
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(struct segment));
    g_autoptr(GArray) lanes = g_array_new(false, false, sizeof(struct lane));
    g_autoptr(GArray) turns = g_array_new(false, false, sizeof(struct turn));
    g_autoptr(GArray) draft_lanes = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *numbers = g_new(uint32_t, draft->lanes->len);
    struct writing writing = { draft, { points, segments, lanes, turns }, draft_lanes, numbers };
    writing_add_segments(&writing, order);
    writing_add_turns(&writing);
    return layer_pack((struct layer_array[]){ LAYER_ARRAY(points), LAYER_ARRAY(segments),
                                              LAYER_ARRAY(lanes), LAYER_ARRAY(turns) },
                      STREET_ARRAYS);
}

static void draft_summarise(const struct draft *draft, const GArray *order, GString *summary)
{
    const struct draft_tally *tally = &draft->tally;
    double all_m = 0, kept_m = 0;
    for (uint32_t segment = 0; segment < draft->segments->len; segment++)
        all_m += lane_segment(draft, 2 * segment)->length_m;
    for (size_t i = 0; i < order->len; i++)
        kept_m += lane_segment(draft, 2 * g_array_index(order, uint32_t, i))->length_m;
    summary_add(summary, "Streets",
                (struct counted[]){ { lround(kept_m / 1000), "km" },
                                    { tally->ways[WAY_DRIVABLE], "ways", "way" },
                                    { tally->one_ways, "of them one-way" },
                                    { tally->cut_ways, "cut short by the file or the margin" },
                                    { tally->barriers, "barriers", "barrier" },
                                    { 0 } },
                (struct counted[]){
                    { tally->ways[WAY_NOT_FOR_CARS], "paths and tracks", "path or track" },
                    { tally->ways[WAY_CLOSED], "ways closed to cars", "way closed to cars" },
                    { lround((all_m - kept_m) / 1000), "km that no car can reach" },
                    { 0 } });
    summary_add(summary, "Turn rules",
                (struct counted[]){ { tally->restrictions, "restrictions", "restriction" },
                                    { tally->via_ways, "of them through a way" },
                                    { 0 } },
                (struct counted[]){ { tally->broken_restrictions, "that fit no drivable streets",
                                      "that fits no drivable streets" },
                                    { tally->timed_restrictions, "that hold only at times",
                                      "that holds only at times" },
                                    { tally->foreign_restrictions, "not for cars" },
                                    { 0 } });
}

struct draft draft_new(const struct extract *extract)
{
    return (struct draft){
        extract,
        g_array_new(false, false, sizeof(struct draft_segment)),
        g_array_new(false, false, sizeof(struct draft_lane)),
        .bans =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .turns = g_array_sized_new(false, false, sizeof(struct turn), 1),
    };
}

void draft_clear(struct draft *draft)
{
    g_array_unref(draft->segments);
    g_array_unref(draft->lanes);
    grouping_clear(&draft->way_segments);
    grouping_clear(&draft->exits);
    g_hash_table_unref(draft->bans);
    g_array_unref(draft->turns);
    g_free(draft->first_turns);
}

GBytes *streets_layer_build(const struct extract *extract, GString *summary)
{
    auto_draft draft = draft_new(extract);
    draft_add_segments(&draft);
    draft_add_bans(&draft);
    draft_add_turns(&draft);
    draft_mark_connected(&draft);
    g_autoptr(GArray) order = draft_order_segments(&draft);
    draft_summarise(&draft, order, summary);
    return order->len > 0 ? draft_write(&draft, order) : NULL;
}
