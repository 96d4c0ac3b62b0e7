/* Outlines and coasts that an extract has cut, against the whole shapes that they came from. */
#include "unit.h"

#include "map-import/drawing/cut_ends.h"
#include "map-import/drawing/dry_land.h"
#include "map-import/drawing/outlines.h"

enum { KM = 10000, BLOB_POINTS = 2000, ROUNDS = 100 };

static const struct map_box frame = { { 0, 0 }, { 10 * KM, 10 * KM } };

/* A wavy, anticlockwise ring around a middle. */
struct blob {
    struct map_point middle;
    double radius, phase;
    int waves;
};

static struct blob blob_draw(GRand *random)
{
    return (struct blob){ { g_rand_int_range(random, KM, 9 * KM),
                            g_rand_int_range(random, KM, 9 * KM) },
                          g_rand_double_range(random, 2 * KM, 6 * KM),
                          g_rand_double_range(random, 0, 2 * M_PI),
                          g_rand_int_range(random, 2, 7) };
}

static double blob_radius(const struct blob *blob, double angle)
{
    return blob->radius * (1 + 0.3 * sin(blob->waves * angle + blob->phase));
}

/* How far outside the ring a point is. It is negative inside. */
static double blob_excess(const struct blob *blob, struct map_point at)
{
    double north = at.lat - blob->middle.lat, east = at.lon - blob->middle.lon;
    return hypot(north, east) - blob_radius(blob, atan2(north, east));
}

static struct map_point blob_point(const struct blob *blob, int index)
{
    double angle = index % BLOB_POINTS * 2 * M_PI / BLOB_POINTS, radius = blob_radius(blob, angle);
    return (struct map_point){ blob->middle.lat + (int32_t)(radius * sin(angle)),
                               blob->middle.lon + (int32_t)(radius * cos(angle)) };
}

/* Returns the ring's segments in a random order, less those outside the frame and a few more. */
static GPtrArray *blob_cut(const struct blob *blob, GRand *random, bool keeps_direction)
{
    GPtrArray *pieces = chains_new();
    for (int i = 0; i < BLOB_POINTS; i++) {
        struct map_point ends[] = { blob_point(blob, i), blob_point(blob, i + 1) };
        bool is_lost = i % 97 == 0 &&
                       map_box_has(&(struct map_box){ { KM, KM }, { 9 * KM, 9 * KM } }, ends[0]);
        if (is_lost || !map_box_has(&frame, ends[0]) || !map_box_has(&frame, ends[1]))
            continue;
        GArray *piece = g_array_append_vals(chain_new(), ends, 2);
        if (!keeps_direction && g_rand_boolean(random))
            chain_reverse(piece);
        g_ptr_array_insert(pieces, g_rand_int_range(random, 0, pieces->len + 1), piece);
    }
    return pieces;
}

/* Returns points of the frame that are clearly inside the blob, or clearly outside it. */
static GArray *blob_sample(const struct blob *blob, GRand *random, bool is_inside)
{
    GArray *points = chain_new();
    for (int i = 0; i < 300; i++) {
        struct map_point at = { g_rand_int_range(random, KM / 10, 99 * KM / 10),
                                g_rand_int_range(random, KM / 10, 99 * KM / 10) };
        if (blob_excess(blob, at) * (is_inside ? -1 : 1) > KM / 20.0)
            g_array_append_val(points, at);
    }
    dry_land_sort(points);
    return points;
}

static size_t sea_count(const struct sea *sea, const GArray *points)
{
    g_autoptr(GArray) off_islands = dry_land_outside(points, sea->islands);
    return dry_land_count(off_islands, sea->waters);
}

/* Returns a chain through points that are given as kilometres north and east in turn. */
#define CHAIN(...) chain_of((const double[]){ __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }))
static GArray *chain_of(const double *km, size_t size)
{
    GArray *chain = chain_new();
    for (size_t i = 0; i < size / sizeof *km; i += 2) {
        struct map_point at = { (int32_t)(km[i] * KM), (int32_t)(km[i + 1] * KM) };
        g_array_append_val(chain, at);
    }
    return chain;
}

static GPtrArray *chains_of(GArray *one, GArray *other)
{
    GPtrArray *chains = chains_new();
    g_ptr_array_add(chains, one);
    if (other)
        g_ptr_array_add(chains, other);
    return chains;
}

/* No streets are given, so the coast's direction alone has to tell the sea from the land. */
static void a_cut_coast_keeps_the_sea_on_its_right(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) no_streets = chain_new();
    for (int round = 0; round < ROUNDS; round++) {
        struct blob island = blob_draw(random);
        g_autoptr(GPtrArray) coast = blob_cut(&island, random, true);
        g_autoptr(GArray) land = blob_sample(&island, random, true);
        g_autoptr(GArray) water = blob_sample(&island, random, false);
        auto_sea sea =
            sea_build(coast, &(struct coverage){ frame, frame, frame, no_streets }, frame);
        assert_int_equal(sea_count(&sea, land), 0);
        assert_int_equal(sea_count(&sea, water), water->len);
    }
}

static void a_cut_lake_is_the_side_without_streets(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        struct blob lake = blob_draw(random);
        g_autoptr(GPtrArray) outline = blob_cut(&lake, random, false);
        g_autoptr(GArray) water = blob_sample(&lake, random, true);
        g_autoptr(GArray) streets = blob_sample(&lake, random, false);
        assert_true(
            outline_close(outline, &(struct coverage){ frame, frame, frame, streets }, true, true));
        assert_int_equal(dry_land_count(streets, outline), 0);
        assert_int_equal(dry_land_count(water, outline), water->len);
    }
}

static void a_river_lies_between_its_banks(void **state)
{
    g_autoptr(GArray) streets = CHAIN(1, 5, 9, 5);
    g_autoptr(GArray) midstream = CHAIN(5, 1, 5, 9);
    g_autoptr(GPtrArray) banks = chains_of(CHAIN(4, 0, 4, 10), CHAIN(6, 0, 6, 10));
    assert_true(
        outline_close(banks, &(struct coverage){ frame, frame, frame, streets }, true, true));
    assert_int_equal(dry_land_count(midstream, banks), 2);
    assert_int_equal(dry_land_count(streets, banks), 0);
}

static void water_that_would_cover_streets_is_left_out(void **state)
{
    g_autoptr(GArray) streets = CHAIN(1, 5, 9, 5);
    struct coverage coverage = { frame, frame, frame, streets };
    g_autoptr(GPtrArray) one_bank = chains_of(CHAIN(4, 0, 4, 10), NULL);
    assert_false(outline_close(one_bank, &coverage, true, true));
    g_autoptr(GPtrArray) stray_hole = chains_of(CHAIN(8, 4, 8, 6, 10, 5, 8, 4), NULL);
    assert_false(outline_close(stray_hole, &coverage, true, true));

    g_autoptr(GPtrArray) lone_islet = chains_of(CHAIN(5, 5, 5, 6, 6, 6, 5, 5), NULL);
    auto_sea sea = sea_build(lone_islet, &coverage, frame);
    assert_int_equal(sea.waters->len, 0);
    assert_int_equal(sea.skipped, 1);
}

static void the_sea_stops_where_the_known_coast_does(void **state)
{
    g_autoptr(GArray) streets = CHAIN(5.5, 5);
    g_autoptr(GArray) offshore = CHAIN(4.5, 5);
    g_autoptr(GArray) unknown = CHAIN(1, 5, 4.5, 1, 4.5, 9);
    struct map_box drawn = { { 4 * KM, 4 * KM }, { 6 * KM, 6 * KM } };
    g_autoptr(GPtrArray) coast = chains_of(CHAIN(5, 4, 5, 6), NULL);
    auto_sea sea = sea_build(coast, &(struct coverage){ frame, frame, drawn, streets }, drawn);
    assert_int_equal(sea_count(&sea, offshore), 1);
    assert_int_equal(sea_count(&sea, unknown), 0);
}

static void the_middle_of_a_ring_with_a_hole_is_not_in_the_hole(void **state)
{
    g_autoptr(GPtrArray) rings =
        chains_of(CHAIN(0, 0, 0, 9, 9, 9, 9, 0, 0, 0), CHAIN(1, 1, 1, 8, 8, 8, 8, 1, 1, 1));
    struct map_point middle = rings_middle(rings);
    g_autoptr(GArray) points = g_array_append_val(chain_new(), middle);
    assert_int_equal(dry_land_count(points, rings), 1);
}

static void a_path_is_read_as_it_was_written(void **state)
{
    const struct map_point points[] = {
        { -180000000, 360000000 }, { 180000000, -360000000 }, { 0, 0 }, { 0, 0 }, { -1, 64 }
    };
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    drawing_path_write(bytes, points, G_N_ELEMENTS(points));
    drawing_path_write(bytes, NULL, 0);
    g_autoptr(GArray) read = chain_new();
    const uint8_t *cursor = bytes->data;
    assert_true(drawing_path_read(&cursor, read));
    assert_int_equal(read->len, G_N_ELEMENTS(points));
    assert_memory_equal(read->data, points, sizeof points);
    assert_false(drawing_path_read(&cursor, read));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_coast_keeps_the_sea_on_its_right),
        cmocka_unit_test(a_cut_lake_is_the_side_without_streets),
        cmocka_unit_test(a_river_lies_between_its_banks),
        cmocka_unit_test(water_that_would_cover_streets_is_left_out),
        cmocka_unit_test(the_sea_stops_where_the_known_coast_does),
        cmocka_unit_test(the_middle_of_a_ring_with_a_hole_is_not_in_the_hole),
        cmocka_unit_test(a_path_is_read_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
