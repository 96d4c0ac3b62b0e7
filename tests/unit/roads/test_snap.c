/* Snapping on random towns, against measuring the distance to every piece of every street. */
#include "random_map.h"

#include "roads/search/snap.h"
#include "roads/search/street_grid.h"

enum { TOWNS = 40, POINTS = 150 };

/* Spots are rounded to the map's steps, and streets this close to the nearest tie with it. */
static const double rounding_m = 0.15, tie_m = 0.3;

struct question {
    const struct roads *roads;
    struct map_point at;
    enum drive_end end;
    double slack_m;
};

static double piece_distance_m(const struct question *question, uint32_t piece)
{
    const struct map_point *ends = &question->roads->points[piece];
    double scale = map_point_lon_scale(question->at);
    double x = (ends[0].lon - question->at.lon) * scale, y = ends[0].lat - question->at.lat;
    double dx = (ends[1].lon - ends[0].lon) * scale, dy = ends[1].lat - ends[0].lat;
    double along = dx || dy ? fmax(0, fmin(1, -(x * dx + y * dy) / (dx * dx + dy * dy))) : 0;
    return hypot(x + along * dx, y + along * dy) * METRES_PER_MAP_STEP;
}

/* Tunnels and motorways count as further off than they are. */
static double piece_counts_as_m(const struct question *question, uint32_t index, uint32_t piece)
{
    const struct segment *segment = &question->roads->segments[index];
    double distance_m = piece_distance_m(question, piece);
    bool serves = false;
    for (uint32_t lane = segment->first_lane; lane < segment[1].first_lane; lane++)
        serves |= lane_serves(&question->roads->lanes[lane], question->end);
    if (!serves || distance_m > SNAP_RADIUS_M)
        return INFINITY;
    if (!segment->is_tunnel && segment->street_class != STREET_MOTORWAY)
        return distance_m;
    return distance_m + fmin(100, 3 * distance_m + (segment->is_tunnel ? 30 : 0));
}

static double segment_counts_as_m(const struct question *question, uint32_t index)
{
    const struct segment *segment = &question->roads->segments[index];
    double least_m = INFINITY;
    for (uint32_t piece = segment->first_point; piece + 1 < segment[1].first_point; piece++)
        least_m = fmin(least_m, piece_counts_as_m(question, index, piece));
    return least_m;
}

static void spot_check(const struct question *question, const struct street_spot *spot)
{
    const struct segment *segment = &question->roads->segments[spot->segment];
    const struct map_point *points = question->roads->points;
    assert_in_range(spot->piece, segment->first_point, segment[1].first_point - 2);
    assert_float_equal(map_point_distance_m(question->at, spot->at),
                       piece_distance_m(question, spot->piece), rounding_m);
    double before_m = map_point_distance_m(points[spot->piece], spot->at);
    for (uint32_t piece = segment->first_point; piece < spot->piece; piece++)
        before_m += map_point_distance_m(points[piece], points[piece + 1]);
    assert_float_equal(spot->share * segment->length_m, before_m, rounding_m);
}

static bool snap_has_segment(const struct snap *snap, uint32_t segment)
{
    for (size_t i = 0; i < snap->count; i++)
        if (snap->spots[i].segment == segment)
            return true;
    return false;
}

/* Only a full snap may leave out a street within the slack, and only one that is further off. */
static void snap_check(const struct question *question, const struct snap *snap)
{
    double nearest_m = INFINITY, left_out_m = INFINITY, furthest_m = 0;
    for (uint32_t segment = 0; segment < question->roads->segment_count; segment++) {
        double distance_m = segment_counts_as_m(question, segment);
        nearest_m = fmin(nearest_m, distance_m);
        left_out_m = snap_has_segment(snap, segment) ? left_out_m : fmin(left_out_m, distance_m);
    }
    assert_int_equal(snap->count > 0, nearest_m < INFINITY);
    for (const struct street_spot *spot = snap->spots; spot < snap->spots + snap->count; spot++) {
        double distance_m = piece_counts_as_m(question, spot->segment, spot->piece);
        assert_true(distance_m <
                    nearest_m + 1e-6 + (spot > snap->spots) * (question->slack_m + tie_m));
        furthest_m = fmax(furthest_m, distance_m);
        spot_check(question, spot);
    }
    double reach_m =
        snap->count == SNAP_SPOTS_MAX ? furthest_m : nearest_m + question->slack_m + tie_m;
    assert_true(left_out_m >= reach_m - 1e-6);
}

static void a_point_snaps_to_the_nearest_streets_that_serve(void **state)
{
    static const double slacks_m[] = { 0, 0, 15, 150 };
    size_t by_count[SNAP_SPOTS_MAX + 1] = { 0 };
    for (uint32_t seed = 0; seed < TOWNS; seed++) {
        struct town *town = town_new(seed);
        for (int i = 0; i < POINTS; i++) {
            struct point point = town_draw_point(town);
            struct question question = { town->roads, map_point_near(&world, point),
                                         i % 2 ? ORIGIN : DESTINATION, PICK(town, slacks_m) };
            struct snap snap = roads_snap(town->roads, point, question.end, question.slack_m);
            snap_check(&question, &snap);
            by_count[snap.count]++;
        }
        town_free(town);
    }
    for (int count = 0; count <= SNAP_SPOTS_MAX; count++)
        assert_true(by_count[count] > 0);
}

static bool cells_list(const struct street_grid *grid, struct map_box cells, uint32_t piece)
{
    for (int32_t row = cells.least.lat; row <= cells.most.lat; row++)
        for (int32_t column = cells.least.lon; column <= cells.most.lon; column++)
            FOR_EACH_IN_GROUP (listed, &grid->pieces, row * grid->columns + column)
                if (*listed == piece)
                    return true;
    return false;
}

/* The radius is tiny, since a wide one would find even a piece that its cells fail to list. */
static void piece_check_listed(const struct roads *roads, uint32_t piece)
{
    const struct map_point *ends = &roads->points[piece];
    for (int step = 0; step <= 20; step++) {
        struct map_point at = { ends[0].lat + (ends[1].lat - ends[0].lat) * step / 20,
                                ends[0].lon + (ends[1].lon - ends[0].lon) * step / 20 };
        struct map_box cells = street_grid_cells_near(roads->grid, at, 2 * rounding_m);
        assert_true(cells_list(roads->grid, cells, piece));
    }
}

static void the_grid_finds_a_piece_from_all_along_it(void **state)
{
    for (uint32_t seed = 0; seed < 10; seed++) {
        struct town *town = town_new(seed);
        const struct segment *segments = town->roads->segments;
        for (size_t i = 0; i < town->roads->segment_count; i++)
            for (uint32_t at = segments[i].first_point; at + 1 < segments[i + 1].first_point; at++)
                piece_check_listed(town->roads, at);
        town_free(town);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_snaps_to_the_nearest_streets_that_serve),
        cmocka_unit_test(the_grid_finds_a_piece_from_all_along_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
