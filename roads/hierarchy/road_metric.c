/* Customization: gives every edge its weights, in two sweeps over the hierarchy's triangles. The
 * first finds the best way through lower lanes. The second finds the best way of all, and an arc
 * that it improves is on no best route, so searches are spared it. */
#include "roads/hierarchy/road_metric.h"

/* What an edge has for each direction. These are in the order of enum drive_end. */
enum { UPWARD, DOWNWARD };
typedef uint32_t both_ways[2];

struct customization {
    const struct hierarchy *hierarchy;
    both_ways *weights, *middles;
    uint32_t *edge_to; /* the edges of the lane in hand, by their higher ends */
};

static void customization_take_lane(const struct customization *work, uint32_t lane)
{
    const struct grouping *up = &work->hierarchy->up;
    for (uint32_t edge = up->first[lane]; edge < up->first[lane + 1]; edge++)
        work->edge_to[up->items[edge]] = edge;
}

static void customization_add_turns(const struct customization *work,
                                    const struct road_metric *metric, uint32_t from)
{
    const struct roads *roads = metric->roads;
    const struct grouping *up = &work->hierarchy->up;
    for (const struct turn *turn = roads->turns + roads->lanes[from].first_turn;
         turn < roads->turns + roads->lanes[from + 1].first_turn; turn++) {
        uint32_t to = turn->to_lane, edge = up->first[MIN(from, to)];
        if (to == from)
            continue;
        while (up->items[edge] != MAX(from, to))
            edge++;
        uint32_t *weight = &work->weights[edge][from < to ? UPWARD : DOWNWARD];
        *weight = MIN(*weight, road_metric_weight(metric, from, 1, turn));
    }
}

/* In both sweeps, `near` joins a lower lane to the lane in hand, `far` joins it to a still higher
 * lane, and `top` closes the triangle. */
static void customization_climb(const struct customization *work, uint32_t near)
{
    const struct hierarchy *hierarchy = work->hierarchy;
    uint32_t lower = hierarchy->lower_ends[near], end = hierarchy->up.first[lower + 1];
    uint32_t near_up = work->weights[near][UPWARD], near_down = work->weights[near][DOWNWARD];
    for (uint32_t far = near + 1; far < end; far++) {
        uint32_t top = work->edge_to[hierarchy->up.items[far]];
        both_ways through = { near_down + work->weights[far][UPWARD],
                              work->weights[far][DOWNWARD] + near_up };
        for (int way = UPWARD; way <= DOWNWARD; way++)
            if (through[way] < work->weights[top][way]) {
                work->weights[top][way] = through[way];
                work->middles[top][way] = lower;
            }
    }
}

static void customization_descend(const struct customization *work, uint32_t near)
{
    const struct hierarchy *hierarchy = work->hierarchy;
    uint32_t end = hierarchy->up.first[hierarchy->lower_ends[near] + 1];
    uint32_t near_up = work->weights[near][UPWARD], near_down = work->weights[near][DOWNWARD];
    uint32_t best_up = near_up, best_down = near_down;
    for (uint32_t edge = near + 1; edge < end; edge++) {
        const uint32_t *top = work->weights[work->edge_to[hierarchy->up.items[edge]]];
        uint32_t *far = work->weights[edge];
        uint32_t top_up = top[UPWARD], top_down = top[DOWNWARD];
        best_up = MIN(best_up, far[UPWARD] + top_down);
        best_down = MIN(best_down, top_up + far[DOWNWARD]);
        far[UPWARD] = MIN(far[UPWARD], near_up + top_up);
        far[DOWNWARD] = MIN(far[DOWNWARD], top_down + near_down);
    }
    work->weights[near][UPWARD] = best_up;
    work->weights[near][DOWNWARD] = best_down;
}

/* Lists the arcs of one direction whose weight through lower lanes is the best of all. */
static struct arc_lists customization_keep(const struct customization *work,
                                           both_ways *through_lower, int way)
{
    const struct hierarchy *hierarchy = work->hierarchy;
    size_t count = 0, lanes = hierarchy->roads->lane_count;
    for (size_t edge = 0; edge < hierarchy->edge_count; edge++) {
        if (through_lower[edge][way] > work->weights[edge][way])
            through_lower[edge][way] = NO_WAY;
        count += through_lower[edge][way] < NO_WAY;
    }
    struct arc_lists lists = { g_new0(uint32_t, lanes + 1), g_new(struct arc, count + 1),
                               g_new(uint32_t, count + 1) };
    for (uint32_t lane = 0, edge = 0, kept = 0; lane < lanes; lists.first[++lane] = kept)
        for (; edge < hierarchy->up.first[lane + 1]; edge++) {
            lists.arcs[kept] = (struct arc){ hierarchy->up.items[edge], through_lower[edge][way] };
            lists.middles[kept] = work->middles[edge][way];
            kept += through_lower[edge][way] < NO_WAY;
        }
    return lists;
}

static void customization_run(const struct customization *work, struct road_metric *metric)
{
    const struct hierarchy *hierarchy = work->hierarchy;
    uint32_t lanes = hierarchy->roads->lane_count;
    for (uint32_t lane = 0; lane < lanes; lane++)
        customization_add_turns(work, metric, lane);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        customization_take_lane(work, lane);
        FOR_EACH_IN_GROUP (near, &hierarchy->down, lane)
            customization_climb(work, *near);
    }
    g_autofree both_ways *through_lower =
        g_memdup2(work->weights, (hierarchy->edge_count + 1) * sizeof(both_ways));
    for (uint32_t lane = lanes; lane-- > 0;) {
        customization_take_lane(work, lane);
        FOR_EACH_IN_GROUP (near, &hierarchy->down, lane)
            customization_descend(work, *near);
    }
    for (int way = UPWARD; way <= DOWNWARD; way++)
        metric->sides[way] = customization_keep(work, through_lower, way);
}

struct road_metric *road_metric_new(const struct hierarchy *hierarchy, float *factors)
{
    const struct grouping *up = &hierarchy->up;
    size_t lanes = hierarchy->roads->lane_count, edges = hierarchy->edge_count;
    struct road_metric *metric = g_atomic_rc_box_new(struct road_metric);
    *metric = (struct road_metric){ hierarchy->roads, factors, g_new(uint32_t, lanes) };
    for (size_t lane = 0; lane < lanes; lane++)
        metric->parents[lane] =
            up->first[lane] < up->first[lane + 1] ? up->items[up->first[lane]] : NO_PARENT;

    g_autofree both_ways *weights = g_new(both_ways, edges + 1);
    g_autofree both_ways *middles = g_new0(both_ways, edges + 1);
    g_autofree uint32_t *edge_to = g_new(uint32_t, lanes);
    for (size_t edge = 0; edge < edges; edge++) {
        weights[edge][UPWARD] = weights[edge][DOWNWARD] = NO_WAY;
        middles[edge][UPWARD] = middles[edge][DOWNWARD] = NO_MIDDLE;
    }
    customization_run(&(struct customization){ hierarchy, weights, middles, edge_to }, metric);
    return metric;
}

static void road_metric_clear(void *box)
{
    struct road_metric *metric = box;
    for (int way = UPWARD; way <= DOWNWARD; way++) {
        g_free(metric->sides[way].first);
        g_free(metric->sides[way].arcs);
        g_free(metric->sides[way].middles);
    }
    g_free(metric->factors);
    g_free(metric->parents);
}

void road_metric_release(struct road_metric *metric)
{
    g_atomic_rc_box_release_full(metric, road_metric_clear);
}
