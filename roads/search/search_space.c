/* Searches by following parents, which visits lanes in order and so needs no priority queue. */
#include "roads/search/search_space.h"

static void seeds_add(GArray *seeds, const struct road_metric *metric, struct seed seed,
                      float share, enum drive_end end)
{
    const struct roads *roads = metric->roads;
    uint32_t lane = seed.spot_lane;
    if (end == DESTINATION) {
        seed.label = (struct label){ lane, road_metric_weight(metric, lane, share, NULL) };
        g_array_append_val(seeds, seed);
        return;
    }
    for (const struct turn *turn = roads->turns + roads->lanes[lane].first_turn;
         turn < roads->turns + roads->lanes[lane + 1].first_turn; turn++) {
        seed.label =
            (struct label){ turn->to_lane, road_metric_weight(metric, lane, 1 - share, turn) };
        g_array_append_val(seeds, seed);
    }
}

GArray *snap_seeds(const struct road_metric *metric, const struct snap *snap, enum drive_end end)
{
    const struct roads *roads = metric->roads;
    GArray *seeds = g_array_sized_new(false, false, sizeof(struct seed), 8);
    for (uint32_t spot = 0; spot < snap->count; spot++) {
        const struct segment *segment = &roads->segments[snap->spots[spot].segment];
        for (uint32_t lane = segment->first_lane; lane < segment[1].first_lane; lane++)
            if (lane_serves(&roads->lanes[lane], end))
                seeds_add(seeds, metric, (struct seed){ .spot = spot, .spot_lane = lane },
                          lane_share(&roads->lanes[lane], &snap->spots[spot]), end);
    }
    return seeds;
}

/* Each seed has a walker that goes from parent to parent. This returns the lowest lane that has
 * one, and moves it on. Walkers that meet become one. */
static uint32_t walkers_next(uint32_t *walkers, size_t *count, const uint32_t *parents)
{
    size_t lowest = 0;
    for (size_t i = 1; i < *count; i++)
        if (walkers[i] == walkers[lowest])
            walkers[i--] = walkers[--*count];
        else if (walkers[i] < walkers[lowest])
            lowest = i;
    uint32_t lane = walkers[lowest];
    if (lane != NO_PARENT)
        walkers[lowest] = parents[lane];
    return lane;
}

static void arcs_relax(const struct arc_lists *lists, struct label from, uint32_t *weights)
{
    const struct arc *end = lists->arcs + lists->first[from.lane + 1];
    for (const struct arc *arc = lists->arcs + lists->first[from.lane]; arc < end; arc++)
        weights[arc->head] = MIN(weights[arc->head], from.weight + arc->weight);
}

static void search_space_climb(struct search_space *space, const struct road_metric *metric,
                               enum drive_end end, struct arena *arena)
{
    uint32_t *weights = roads_borrow_weights(metric->roads);
    size_t walker_count = space->seed_count, room = 512;
    g_autofree uint32_t *walkers = g_new(uint32_t, walker_count);
    for (size_t i = 0; i < walker_count; i++) {
        struct label seed = space->seeds[i].label;
        walkers[i] = seed.lane;
        weights[seed.lane] = MIN(weights[seed.lane], seed.weight);
    }
    struct label *labels = g_new(struct label, room);
    for (uint32_t lane; (lane = walkers_next(walkers, &walker_count, metric->parents)) != NO_PARENT;
         weights[lane] = NO_WAY) {
        if (weights[lane] == NO_WAY)
            continue;
        if (space->count == room)
            labels = g_renew(struct label, labels, room *= 2);
        labels[space->count] = (struct label){ lane, weights[lane] };
        arcs_relax(&metric->sides[end], labels[space->count++], weights);
    }
    roads_return_weights(metric->roads, weights);
    space->labels = arena_own(arena, g_renew(struct label, labels, space->count), g_free);
}

struct search_space *search_space_new(const struct road_metric *metric, const struct snap *snap,
                                      enum drive_end end, struct arena *arena)
{
    GArray *seeds = arena_own(arena, snap_seeds(metric, snap, end), (GDestroyNotify)g_array_unref);
    struct search_space *space = ARENA_NEW(arena, struct search_space, 1);
    *space = (struct search_space){ *snap, (const struct seed *)seeds->data, seeds->len };
    if (space->seed_count > 0)
        search_space_climb(space, metric, end, arena);
    return space;
}

static void spots_meet(const struct road_metric *metric, const struct street_spot *from,
                       const struct street_spot *to, struct meeting *best)
{
    const struct segment *segment = &metric->roads->segments[from->segment];
    for (uint32_t index = segment->first_lane; index < segment[1].first_lane; index++) {
        const struct lane *lane = &metric->roads->lanes[index];
        float share = lane_share(lane, to) - lane_share(lane, from);
        uint32_t weight = share < 0 ? NO_WAY : road_metric_weight(metric, index, share, NULL);
        if (weight < best->weight)
            *best = (struct meeting){ weight, index, .spots = { from, to } };
    }
}

struct meeting snaps_meet(const struct road_metric *metric, const struct snap *from,
                          const struct snap *to)
{
    struct meeting best = { NO_WAY };
    for (size_t i = 0; i < from->count; i++)
        for (size_t j = 0; j < to->count; j++)
            if (from->spots[i].segment == to->spots[j].segment)
                spots_meet(metric, &from->spots[i], &to->spots[j], &best);
    return best;
}

struct meeting search_spaces_meet(const struct road_metric *metric, const struct search_space *from,
                                  const struct search_space *to)
{
    struct meeting best = snaps_meet(metric, &from->snap, &to->snap);
    for (size_t i = 0, j = 0; i < from->count && j < to->count;) {
        const struct label *up = &from->labels[i], *down = &to->labels[j];
        if (up->lane == down->lane && up->weight + down->weight < best.weight)
            best = (struct meeting){ up->weight + down->weight, up->lane, { up, down } };
        i += up->lane <= down->lane;
        j += down->lane <= up->lane;
    }
    return best;
}
