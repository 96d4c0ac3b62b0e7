/* Traces a meeting back to both ends, and splits each shortcut on the way into its lanes. */
#include "roads/search/road_route.h"

#include "base/assertion.h"
#include "base/formats/polyline.h"

/* Returns the lower lane's arc to the higher one, or NULL. */
static const struct arc *arc_find(const struct arc_lists *lists, uint32_t lower, uint32_t higher)
{
    const struct arc *arc = lists->arcs + lists->first[lower];
    size_t count = lists->first[lower + 1] - lists->first[lower];
    for (; count > 1; count -= count / 2)
        arc += arc[count / 2].head <= higher ? count / 2 : 0;
    return count > 0 && arc->head == higher ? arc : NULL;
}

static void steps_add(GArray *steps, uint32_t lane, float share)
{
    g_array_append_vals(steps, &(struct route_step){ lane, share }, 1);
}

/* Adds the lanes that an arc drives: those from its start up to, but without, the one it ends at.
 */
static void steps_add_arc(GArray *steps, const struct road_metric *metric, uint32_t from,
                          uint32_t to)
{
    const struct arc_lists *lists = &metric->sides[from < to ? ORIGIN : DESTINATION];
    uint32_t middle = lists->middles[arc_find(lists, MIN(from, to), MAX(from, to)) - lists->arcs];
    if (middle == NO_MIDDLE) {
        steps_add(steps, from, 1);
        return;
    }
    steps_add_arc(steps, metric, from, middle);
    steps_add_arc(steps, metric, middle, to);
}

static const struct seed *seed_find(const struct search_space *space, const struct label *label)
{
    for (const struct seed *seed = space->seeds; seed < space->seeds + space->seed_count; seed++)
        if (seed->label.lane == label->lane && seed->label.weight == label->weight)
            return seed;
    return NULL;
}

/* Searches keep no record of where a label came from. It is found again by its weight. */
static const struct label *label_before(const struct arc_lists *lists,
                                        const struct search_space *space, const struct label *label)
{
    for (const struct label *before = label - 1;; before--) {
        ASSERT(before >= space->labels);
        const struct arc *arc =
            before->weight <= label->weight ? arc_find(lists, before->lane, label->lane) : NULL;
        if (arc && before->weight + arc->weight == label->weight)
            return before;
    }
}

static void route_trace_origin(struct road_route *route, GArray *steps,
                               const struct road_metric *metric, const struct search_space *space,
                               const struct label *label)
{
    const struct seed *seed = seed_find(space, label);
    if (seed) {
        route->ends[ORIGIN] = space->snap.spots[seed->spot];
        steps_add(steps, seed->spot_lane,
                  1 - lane_share(&metric->roads->lanes[seed->spot_lane], &route->ends[ORIGIN]));
        return;
    }
    const struct label *before = label_before(&metric->sides[ORIGIN], space, label);
    route_trace_origin(route, steps, metric, space, before);
    steps_add_arc(steps, metric, before->lane, label->lane);
}

static void route_trace_destination(struct road_route *route, GArray *steps,
                                    const struct road_metric *metric,
                                    const struct search_space *space, const struct label *label)
{
    const struct seed *seed = NULL;
    while (!(seed = seed_find(space, label))) {
        const struct label *next = label_before(&metric->sides[DESTINATION], space, label);
        steps_add_arc(steps, metric, label->lane, next->lane);
        label = next;
    }
    route->ends[DESTINATION] = space->snap.spots[seed->spot];
    steps_add(steps, label->lane,
              lane_share(&metric->roads->lanes[label->lane], &route->ends[DESTINATION]));
}

struct road_route *road_route_between(const struct road_metric *metric,
                                      const struct search_space *origin,
                                      const struct search_space *destination, struct arena *arena)
{
    struct meeting meeting = search_spaces_meet(metric, origin, destination);
    if (meeting.weight == NO_WAY)
        return NULL;

    struct road_route *route = ARENA_NEW(arena, struct road_route, 1);
    GArray *steps = arena_own(arena, g_array_sized_new(false, false, sizeof *route->steps, 256),
                              (GDestroyNotify)g_array_unref);
    if (meeting.labels[ORIGIN]) {
        route_trace_origin(route, steps, metric, origin, meeting.labels[ORIGIN]);
        route_trace_destination(route, steps, metric, destination, meeting.labels[DESTINATION]);
    } else {
        *route = (struct road_route){ .ends = { *meeting.spots[0], *meeting.spots[1] } };
        steps_add(steps, meeting.lane, fabsf(route->ends[1].share - route->ends[0].share));
    }
    route->duration_s = weight_seconds(meeting.weight);
    route->steps = (const struct route_step *)steps->data;
    route->step_count = steps->len;
    for (const struct route_step *step = route->steps; step < route->steps + steps->len; step++)
        route->distance_m +=
            (double)step->share *
            metric->roads->segments[metric->roads->lanes[step->lane].segment].length_m;
    return route;
}

struct road_route *road_route_find(const struct road_metric *metric, const struct snap *from,
                                   const struct snap *to, struct arena *arena)
{
    auto_arena scratch = { 0 };
    return road_route_between(metric, search_space_new(metric, from, ORIGIN, &scratch),
                              search_space_new(metric, to, DESTINATION, &scratch), arena);
}

/* Returns the point at a share of a lane's length. */
static struct point lane_point(const struct roads *roads, const struct lane *lane, double share)
{
    const struct segment *segment = &roads->segments[lane->segment];
    double left_m = (lane->is_backward ? 1 - share : share) * segment->length_m;
    const struct map_point *at = &roads->points[segment->first_point];
    double piece_m = map_point_distance_m(at[0], at[1]);
    for (; left_m > piece_m && at + 2 < &roads->points[segment[1].first_point]; at++) {
        left_m -= piece_m;
        piece_m = map_point_distance_m(at[1], at[2]);
    }
    return point_towards(map_point_degrees(at[0]), map_point_degrees(at[1]),
                         left_m < piece_m ? left_m / piece_m : 1);
}

/* The time that turns take is left out, so the car is if anything a little further on. */
struct point road_route_point_after(const struct road_metric *metric,
                                    const struct road_route *route, double time_s)
{
    for (size_t i = 0; i < route->step_count; i++) {
        const struct route_step *step = &route->steps[i];
        const struct lane *lane = &metric->roads->lanes[step->lane];
        double step_s = weight_seconds(road_metric_weight(metric, step->lane, step->share, NULL));
        double first_share = i == 0 ? lane_share(lane, &route->ends[ORIGIN]) : 0;
        if (time_s < step_s)
            return lane_point(metric->roads, lane, first_share + step->share * time_s / step_s);
        time_s -= step_s;
    }
    return map_point_degrees(route->ends[DESTINATION].at);
}

/* Adds the points of a step but the first, which the step before it ended on. `from` and `to` are
 * the spots that it begins and ends at, or NULL for the ends of the lane. */
static void polyline_add_step(struct polyline *line, const struct roads *roads, uint32_t lane,
                              const struct street_spot *from, const struct street_spot *to)
{
    const struct segment *segment = &roads->segments[roads->lanes[lane].segment];
    int64_t first = segment->first_point, last = (int64_t)segment[1].first_point - 1;
    if (roads->lanes[lane].is_backward)
        for (int64_t i = from ? from->piece : last - 1; i >= (to ? to->piece + 1 : first); i--)
            polyline_add(line, map_point_degrees(roads->points[i]));
    else
        for (int64_t i = (from ? from->piece : first) + 1; i <= (to ? to->piece : last); i++)
            polyline_add(line, map_point_degrees(roads->points[i]));
}

char *road_route_polyline(const struct roads *roads, const struct road_route *route)
{
    struct polyline line = polyline_begin(map_point_degrees(route->ends[ORIGIN].at));
    for (size_t i = 0; i < route->step_count; i++)
        polyline_add_step(&line, roads, route->steps[i].lane, i == 0 ? &route->ends[ORIGIN] : NULL,
                          i + 1 == route->step_count ? &route->ends[DESTINATION] : NULL);
    return polyline_end(&line, map_point_degrees(route->ends[DESTINATION].at));
}
