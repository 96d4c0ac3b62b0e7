/* Routes and tables on random towns, against Dijkstra's algorithm and the towns' own rules. */
#include "random_map.h"

#include "base/heap.h"
#include "roads/search/road_route.h"
#include "roads/search/road_table.h"

enum { TOWNS = 60, POINTS = 20 };

/* A town with speeds, some points in it, and the least weight from each to each. */
struct trial {
    uint32_t seed;
    struct town *town;
    struct road_metric *metric;
    struct snap from[POINTS], to[POINTS];
    uint32_t least[POINTS][POINTS];
};

static void dijkstra_leave(const struct road_metric *metric, struct heap *heap, uint32_t lane,
                           float share, double weight)
{
    const struct roads *roads = metric->roads;
    for (const struct turn *turn = roads->turns + roads->lanes[lane].first_turn;
         turn < roads->turns + roads->lanes[lane + 1].first_turn; turn++)
        heap_push(heap, weight + road_metric_weight(metric, lane, share, turn), turn->to_lane);
}

/* Returns the least weight to the start of each lane. */
static uint32_t *dijkstra_run(const struct road_metric *metric, const struct snap *from)
{
    const struct roads *roads = metric->roads;
    uint32_t *weights = g_new(uint32_t, roads->lane_count);
    for (size_t lane = 0; lane < roads->lane_count; lane++)
        weights[lane] = NO_WAY;
    auto_heap heap = { 0 };
    for (const struct street_spot *spot = from->spots; spot < from->spots + from->count; spot++)
        for (uint32_t lane = 0; lane < roads->lane_count; lane++)
            if (roads->lanes[lane].segment == spot->segment &&
                lane_serves(&roads->lanes[lane], ORIGIN))
                dijkstra_leave(metric, &heap, lane, 1 - lane_share(&roads->lanes[lane], spot), 0);
    for (struct heap_entry next; heap_pop(&heap, &next);)
        if (next.key < weights[next.item]) {
            weights[next.item] = (uint32_t)next.key;
            dijkstra_leave(metric, &heap, next.item, 1, next.key);
        }
    return weights;
}

/* A drive reaches a spot from the start of its lane, or from an origin behind it on that lane. */
static uint32_t dijkstra_arrive(const struct road_metric *metric, const uint32_t *weights,
                                const struct snap *from, const struct street_spot *to)
{
    uint32_t least = NO_WAY;
    const struct segment *segment = &metric->roads->segments[to->segment];
    for (uint32_t index = segment->first_lane; index < segment[1].first_lane; index++) {
        const struct lane *lane = &metric->roads->lanes[index];
        float share = lane_share(lane, to);
        if (lane_serves(lane, DESTINATION))
            least = MIN(least, weights[index] + road_metric_weight(metric, index, share, NULL));
        for (size_t i = 0; i < from->count; i++) {
            float ahead = share - lane_share(lane, &from->spots[i]);
            if (from->spots[i].segment == to->segment && ahead >= 0)
                least = MIN(least, road_metric_weight(metric, index, ahead, NULL));
        }
    }
    return least;
}

static void trial_solve(struct trial *trial)
{
    for (int i = 0; i < POINTS; i++) {
        g_autofree uint32_t *weights = dijkstra_run(trial->metric, &trial->from[i]);
        for (int j = 0; j < POINTS; j++) {
            uint32_t *least = &trial->least[i][j];
            *least = NO_WAY;
            for (size_t spot = 0; spot < trial->to[j].count; spot++)
                *least = MIN(*least, dijkstra_arrive(trial->metric, weights, &trial->from[i],
                                                     &trial->to[j].spots[spot]));
        }
    }
}

static struct road_metric *metric_draw(const struct town *town)
{
    float *factors = town_one_in(town, 2) ? g_new(float, town->roads->lane_count) : NULL;
    for (size_t lane = 0; factors && lane < town->roads->lane_count; lane++)
        factors[lane] = (float)exp2(g_rand_double_range(town->random, -2, 2));
    auto_hierarchy hierarchy = hierarchy_new(town->roads);
    return road_metric_new(&hierarchy, factors);
}

static int trials_set_up(void **state)
{
    struct trial *trials = *state = g_new0(struct trial, TOWNS);
    for (uint32_t seed = 0; seed < TOWNS; seed++) {
        struct town *town = town_new(seed);
        trials[seed] = (struct trial){ seed, town, metric_draw(town) };
        for (int i = 0; i < POINTS; i++) {
            struct point point = town_draw_point(town);
            double slack_m = town_one_in(town, 4) ? 60 : 0;
            trials[seed].from[i] = roads_snap(town->roads, point, ORIGIN, slack_m);
            trials[seed].to[i] = roads_snap(town->roads, point, DESTINATION, slack_m);
        }
        trial_solve(&trials[seed]);
    }
    return 0;
}

static int trials_tear_down(void **state)
{
    for (struct trial *trial = *state; trial < (struct trial *)*state + TOWNS; trial++) {
        road_metric_release(trial->metric);
        town_free(trial->town);
    }
    g_free(*state);
    return 0;
}

#define TRIAL_ASSERT(trial, condition)                          \
    do {                                                        \
        if (!(condition))                                       \
            fail_msg("town %u: %s", (trial)->seed, #condition); \
    } while (0)

static void routes_check(const struct trial *trials,
                         void (*check)(const struct trial *, const struct road_route *))
{
    for (const struct trial *trial = trials; trial < trials + TOWNS; trial++)
        for (int i = 0; i < POINTS * POINTS; i++) {
            auto_arena arena = { 0 };
            uint32_t least = trial->least[i / POINTS][i % POINTS];
            const struct road_route *route = road_route_find(
                trial->metric, &trial->from[i / POINTS], &trial->to[i % POINTS], &arena);
            TRIAL_ASSERT(trial, (route == NULL) == (least == NO_WAY));
            if (!route)
                continue;
            TRIAL_ASSERT(trial, route->duration_s == weight_seconds(least));
            check(trial, route);
        }
}

static const struct turn *turn_find(const struct roads *roads, uint32_t from, uint32_t to)
{
    for (uint32_t i = roads->lanes[from].first_turn; i < roads->lanes[from + 1].first_turn; i++)
        if (roads->turns[i].to_lane == to)
            return &roads->turns[i];
    return NULL;
}

/* Each step's weight is rounded, so the sum may be out by half a weight for each. */
static void route_check_steps(const struct trial *trial, const struct road_route *route)
{
    const struct roads *roads = trial->town->roads;
    const struct route_step *first = route->steps, *last = first + route->step_count - 1;
    double total_s = 0;
    for (const struct route_step *step = first; step <= last; step++) {
        const struct turn *turn = step < last ? turn_find(roads, step->lane, step[1].lane) : NULL;
        const struct lane *lane = &roads->lanes[step->lane];
        float start = step == first ? lane_share(lane, &route->ends[ORIGIN]) : 0;
        float end = step == last ? lane_share(lane, &route->ends[DESTINATION]) : 1;
        TRIAL_ASSERT(trial, (turn || step == last) && fabsf(end - start - step->share) < 1e-5);
        total_s +=
            (step->share * weight_seconds(lane->weight) + weight_seconds(turn ? turn->weight : 0)) *
            (trial->metric->factors ? trial->metric->factors[step->lane] : 1);
    }
    TRIAL_ASSERT(trial, roads->lanes[first->lane].segment == route->ends[ORIGIN].segment);
    TRIAL_ASSERT(trial, roads->lanes[last->lane].segment == route->ends[DESTINATION].segment);
    TRIAL_ASSERT(trial, fabs(total_s - route->duration_s) < 0.6 * route->step_count / WEIGHT_PER_S);
}

static void a_route_is_the_quickest_and_its_steps_add_up(void **state)
{
    routes_check(*state, route_check_steps);
}

/* Lists the town's nodes along the whole of each lane, and returns how many there are. */
static size_t route_list_nodes(const struct trial *trial, const struct road_route *route,
                               int *nodes)
{
    const struct roads *roads = trial->town->roads;
    size_t count = 0;
    for (size_t step = 0; step < route->step_count; step++) {
        const struct lane *lane = &roads->lanes[route->steps[step].lane];
        uint32_t first = roads->segments[lane->segment].first_point;
        uint32_t last = roads->segments[lane->segment + 1].first_point - 1;
        for (uint32_t i = 0; i <= last - first; i++) {
            int node =
                town_node_at(trial->town, roads->points[lane->is_backward ? last - i : first + i]);
            bool repeats = count > 0 && nodes[count - 1] == node;
            TRIAL_ASSERT(trial, node >= 0 && count < NODES_MAX && (repeats || i > 0 || step == 0));
            nodes[count] = node;
            count += !repeats;
        }
    }
    return count;
}

/* Whether a drive that begins with these nodes breaks it. */
static bool restriction_forbids(const struct restriction *restriction, const int *nodes,
                                size_t count)
{
    size_t same = 0;
    while (same < MIN(count, restriction->count) && nodes[same] == restriction->nodes[same])
        same++;
    return restriction->is_only ? same >= 2 && same < MIN(count, restriction->count)
                                : same == restriction->count;
}

static void route_check_rules(const struct trial *trial, const struct road_route *route)
{
    const struct town *town = trial->town;
    const struct restriction *restrictions = (const void *)town->restrictions->data;
    int nodes[NODES_MAX];
    size_t count = route_list_nodes(trial, route, nodes);
    for (size_t i = 1; i < count; i++) {
        const struct town_node *node = &town->nodes[nodes[i]];
        TRIAL_ASSERT(trial, node->closed_from != nodes[i - 1]);
        TRIAL_ASSERT(trial, !node->is_bollard || i + 1 == count || nodes[i + 1] == nodes[i - 1]);
        for (size_t j = 0; j < town->restrictions->len; j++)
            TRIAL_ASSERT(trial,
                         !restriction_forbids(&restrictions[j], nodes + i - 1, count - i + 1));
    }
}

static void a_route_obeys_one_ways_bollards_and_restrictions(void **state)
{
    routes_check(*state, route_check_rules);
}

/* The side with fewer points is searched eight at a time, so the shapes lie around that. */
static void a_table_of_any_shape_has_the_least_weights(void **state)
{
    static const size_t shapes[][2] = { { 0, 3 }, { 3, 0 },  { 1, 1 },  { 1, 20 }, { 20, 1 },
                                        { 8, 8 }, { 7, 13 }, { 13, 9 }, { 9, 17 }, { 20, 20 } };
    for (const struct trial *trial = *state; trial < (struct trial *)*state + TOWNS; trial++)
        for (size_t shape = 0; shape < G_N_ELEMENTS(shapes); shape++) {
            size_t rows = shapes[shape][0], columns = shapes[shape][1];
            g_autofree uint32_t *weights = g_new(uint32_t, rows * columns);
            road_table_fill(trial->metric, (struct snaps){ trial->from, rows },
                            (struct snaps){ trial->to, columns }, weights);
            for (size_t i = 0; i < rows * columns; i++)
                TRIAL_ASSERT(trial, weights[i] == trial->least[i / columns][i % columns]);
        }
}

/* Without this, a change to the towns could leave the other tests with nothing to find. */
static void the_towns_have_every_kind_of_drive(void **state)
{
    size_t public = 0, private = 0, impossible = 0, copies = 0;
    for (const struct trial *trial = *state; trial < (struct trial *)*state + TOWNS; trial++) {
        for (int i = 0; i < POINTS * POINTS; i++) {
            uint32_t least = trial->least[i / POINTS][i % POINTS];
            public += least < RESTRICTED_WEIGHT;
            private += least >= RESTRICTED_WEIGHT && least < NO_WAY;
            impossible += least == NO_WAY && trial->from[i / POINTS].count > 0 &&
                          trial->to[i % POINTS].count > 0;
        }
        for (size_t lane = 0; lane < trial->town->roads->lane_count; lane++)
            copies += trial->town->roads->lanes[lane].is_copy;
    }
    assert_true(public > TOWNS * POINTS * POINTS / 2);
    assert_true(private > 5 * TOWNS && impossible > 5 * TOWNS && copies > 5 * TOWNS);
}

/* A point off the route, or out of order, would make the line through them longer than it. */
static void progress_check(const struct trial *trial, const struct road_route *route)
{
    enum { STEPS = 16 };
    struct point at = map_point_degrees(route->ends[ORIGIN].at);
    double driven_m = 0;
    for (int i = 0; i <= STEPS; i++) {
        struct point next =
            road_route_point_after(trial->metric, route, (route->duration_s + 1) * i / STEPS);
        driven_m += point_distance_m(at, next);
        at = next;
    }
    TRIAL_ASSERT(trial, driven_m <= 1.01 * route->distance_m + 2);
    TRIAL_ASSERT(trial, point_distance_m(at, map_point_degrees(route->ends[DESTINATION].at)) < 1);
}

static void a_car_goes_along_its_route_from_end_to_end(void **state)
{
    routes_check(*state, progress_check);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_is_the_quickest_and_its_steps_add_up),
        cmocka_unit_test(a_route_obeys_one_ways_bollards_and_restrictions),
        cmocka_unit_test(a_car_goes_along_its_route_from_end_to_end),
        cmocka_unit_test(a_table_of_any_shape_has_the_least_weights),
        cmocka_unit_test(the_towns_have_every_kind_of_drive),
    };
    return cmocka_run_group_tests(tests, trials_set_up, trials_tear_down);
}
