/* Works out each lane's turns and their weights.
 *
 * A ban on a run of three lanes or more depends on where a car has been. So each beginning of such
 * a run gets a copy of its last lane, which stands for that history. A turn leads to the copy for
 * the longest history that still matters, as in Aho and Corasick's search for words. */
#include "map-import/streets/draft.h"

/* A street's direction is taken over this distance, since its last metres are often kinked. */
static const double heading_m = 10;

struct turning {
    struct draft *draft;
    GHashTable *copies;    /* each copy's lane, by its history */
    GPtrArray *histories;  /* of each copy, in order */
    bool *begins_ban;      /* for each lane that is not a copy */
    double *start_degrees; /* the same lanes' headings */
};

static void turning_add_copies(const struct turning *turning, GBytes *ban)
{
    size_t size = 0;
    const uint32_t *run = g_bytes_get_data(ban, &size);
    turning->begins_ban[run[0]] = true;
    for (size_t length = 2; length < size / sizeof *run; length++) {
        g_autoptr(GBytes) history = g_bytes_new(run, length * sizeof *run);
        if (g_hash_table_contains(turning->copies, history))
            continue;
        g_hash_table_insert(turning->copies, history, GUINT_TO_POINTER(turning->draft->lanes->len));
        g_ptr_array_add(turning->histories, g_steal_pointer(&history));
        g_array_append_vals(turning->draft->lanes, &(struct draft_lane){ run[length - 1] }, 1);
    }
}

/* Returns the lane or the copy on which a car drives after this turn, or NO_LANE if it is banned.
 */
static uint32_t turning_follow(const struct turning *turning, uint32_t from, uint32_t to)
{
    size_t originals = 2 * turning->draft->segments->len, size = sizeof from;
    if (from < originals && !turning->begins_ban[from])
        return to;
    const void *history =
        from < originals ? &from
                         : g_bytes_get_data(turning->histories->pdata[from - originals], &size);
    g_autoptr(GArray) run = g_array_new(false, false, sizeof from);
    g_array_append_val(g_array_append_vals(run, history, size / sizeof from), to);
    uint32_t copy = 0;
    for (size_t first = 0; first + 1 < run->len; first++) {
        g_autoptr(GBytes) ending = g_bytes_new_static(&g_array_index(run, uint32_t, first),
                                                      (run->len - first) * sizeof from);
        if (g_hash_table_contains(turning->draft->bans, ending))
            return NO_LANE;
        copy = copy ?: GPOINTER_TO_UINT(g_hash_table_lookup(turning->copies, ending));
    }
    return copy ?: to;
}

static double lane_start_degrees(const struct draft *draft, uint32_t lane)
{
    struct map_point start = extract_node(draft->extract, lane_node(draft, lane, 0))->at;
    double north = 0, east = 0, scale = map_point_lon_scale(start);
    for (uint32_t i = 1; i < lane_segment(draft, lane)->node_count &&
                         hypot(north, east) * METRES_PER_MAP_STEP < heading_m;
         i++) {
        struct map_point at = extract_node(draft->extract, lane_node(draft, lane, i))->at;
        north = at.lat - start.lat;
        east = (at.lon - start.lon) * scale;
    }
    return atan2(east, north) / RADIANS_PER_DEGREE;
}

/* Whether a driver has a choice here. Where a street merely goes on, a bend is no turn. */
static bool lane_ends_at_junction(const struct draft *draft, uint32_t lane)
{
    size_t choices = 0;
    FOR_EACH_IN_GROUP (exit, &draft->exits, lane_last_node(draft, lane))
        choices += *exit != lane_reversed(lane);
    return choices > 1;
}

static uint32_t turn_weight(const struct turning *turning, uint32_t from, uint32_t to)
{
    const struct draft *draft = turning->draft;
    const char *const *tags = extract_node(draft->extract, lane_node(draft, to, 0))->tags;
    double back_degrees = turning->start_degrees[lane_reversed(from)];
    double degrees = 180 - fabs(remainder(turning->start_degrees[to] - back_degrees, 360));
    bool turns_round = to == lane_reversed(from);
    double delay_s = node_delay_s(tags);
    if (turns_round || degrees > 150 || lane_ends_at_junction(draft, from))
        delay_s += turn_delay_s(degrees);
    bool enters_restricted = lane_access(draft, from) == ACCESS_OPEN &&
                             (lane_access(draft, to) == ACCESS_RESTRICTED ||
                              (node_access(tags) == ACCESS_RESTRICTED && !turns_round));
    return (uint32_t)lrint(delay_s * WEIGHT_PER_S) + (enters_restricted ? RESTRICTED_WEIGHT : 0);
}

/* Returns the turn's weight, or NO_WAY if it is banned. */
static uint32_t turning_add(const struct turning *turning, uint32_t from, uint32_t to)
{
    struct turn turn = { turning_follow(turning, from, to),
                         turn_weight(turning, draft_lane(turning->draft, from)->original, to) };
    if (turn.to_lane == NO_LANE)
        return NO_WAY;
    g_array_append_val(turning->draft->turns, turn);
    return turn.weight;
}

/* A car turns round only where it has no public way on. */
static void turning_add_lane(const struct turning *turning, uint32_t from)
{
    const struct draft *draft = turning->draft;
    uint32_t original = draft_lane(draft, from)->original, back = lane_reversed(original);
    uint32_t node = lane_last_node(draft, original);
    bool may_pass = node_access(extract_node(draft->extract, node)->tags) != ACCESS_CLOSED;
    bool has_way_on = false;
    FOR_EACH_IN_GROUP (to, &draft->exits, node)
        if (*to != back && may_pass)
            has_way_on |= turning_add(turning, from, *to) < RESTRICTED_WEIGHT;
    if (!has_way_on && lane_access(draft, back) != ACCESS_CLOSED)
        turning_add(turning, from, back);
}

void draft_add_turns(struct draft *draft)
{
    size_t originals = draft->lanes->len;
    g_autoptr(GHashTable) copies = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GPtrArray) histories = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree bool *begins_ban = g_new0(bool, originals);
    g_autofree double *start_degrees = g_new(double, originals);
    struct turning turning = { draft, copies, histories, begins_ban, start_degrees };
    for (uint32_t lane = 0; lane < originals; lane++)
        start_degrees[lane] = lane_start_degrees(draft, lane);
    GHashTableIter bans;
    g_hash_table_iter_init(&bans, draft->bans);
    for (void *ban; g_hash_table_iter_next(&bans, &ban, NULL);)
        turning_add_copies(&turning, ban);

    draft->first_turns = g_new0(uint32_t, draft->lanes->len + 1);
    for (uint32_t lane = 0; lane < draft->lanes->len; lane++) {
        if (lane_access(draft, draft_lane(draft, lane)->original) != ACCESS_CLOSED)
            turning_add_lane(&turning, lane);
        draft->first_turns[lane + 1] = draft->turns->len;
    }
}
