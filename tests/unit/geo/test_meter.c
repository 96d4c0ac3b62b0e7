/* Tests which fixes add to a trail's measured distance, and which do not. */
#include "unit.h"

#include "core/trails/measure.h"
#include "core/trails/meter.h"

static void fix_add(GArray *fixes, int64_t at_s, double north_m, double east_m, uint16_t accuracy_m)
{
    struct point point = { north_m / METRES_PER_DEGREE, 30 + east_m / METRES_PER_DEGREE };
    struct fix fix = { at_s * 1000, .point = point_as_stored(point), .accuracy_m = accuracy_m,
                       .speed_cmps = NO_SPEED };
    g_array_append_val(fixes, fix);
}

static GArray *fixes_new(void)
{
    return g_array_new(false, false, sizeof(struct fix));
}

/* Returns a drive of 2 km due north, with a fix every 10 s. */
static GArray *drive_new(void)
{
    GArray *fixes = fixes_new();
    for (int64_t at_s = 100; at_s <= 300; at_s += 10)
        fix_add(fixes, at_s, 10 * (double)at_s, 0, 5);
    return fixes;
}

/* Frees the fixes. */
static long metered_m(GArray *fixes)
{
    meter_drop_outliers(fixes);
    meter_merge_stays(fixes);
    long distance_m = lround(meter_distance_m(fixes));
    g_array_unref(fixes);
    return distance_m;
}

static void fixes_count_in_the_order_of_their_times(void **state)
{
    GArray *fixes = fixes_new();
    fix_add(fixes, 100, 0, 0, 5);
    fix_add(fixes, 108, 120, 0, 5);
    fix_add(fixes, 104, 60, 0, 5);
    assert_int_equal(metered_m(fixes), 120);
}

static void dirt_adds_nothing(void **state)
{
    static const struct {
        int64_t at_s;
        double north_m, east_m;
        uint16_t accuracy_m;
    } dirt[] = {
        { 95, 950, 9000, 5 },    /* a jump first, */
        { 205, 2050, 9000, 5 },  /* in the middle, */
        { 305, 3050, 9000, 5 },  /* and last */
        { 205, 2050, 250, 5 },   /* a spike that a car could just have driven */
        { 200, 2000, 0, 5 },     /* a duplicate */
        { 200, 2000, 90, 50 },   /* a worse fix of the same moment */
        { 205, 2050, 100, 500 }, /* a poor one */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(dirt); i++) {
        GArray *fixes = drive_new();
        fix_add(fixes, dirt[i].at_s, dirt[i].north_m, dirt[i].east_m, dirt[i].accuracy_m);
        assert_int_equal(metered_m(fixes), 2000);
    }
}

static void a_tunnel_counts_as_a_straight_line(void **state)
{
    GArray *fixes = drive_new();
    g_array_remove_range(fixes, 3, 15);
    assert_int_equal(metered_m(fixes), 2000);
}

static double normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static void a_parked_car_goes_nowhere(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int car = 0; car < 50; car++) {
        GArray *fixes = fixes_new();
        for (int64_t at_s = 0; at_s < 1800; at_s += 2) {
            double north_m = 8 * normal(random);
            fix_add(fixes, at_s, north_m, 8 * normal(random), 10);
        }
        assert_int_equal(metered_m(fixes), 0);
    }
}

static void a_parked_car_among_towers_goes_next_to_nowhere(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    long all_m = 0;
    for (int car = 0; car < 50; car++) {
        GArray *fixes = fixes_new();
        for (int64_t at_s = 0; at_s < 300; at_s += 4) {
            double north_m = 25 * normal(random);
            fix_add(fixes, at_s, north_m, 25 * normal(random), 10);
        }
        all_m += metered_m(fixes);
    }
    assert_in_range(all_m / 50, 0, 60);
}

static void a_parked_car_that_flits_between_two_places_goes_nowhere(void **state)
{
    for (int64_t stay_s = 8; stay_s <= 200; stay_s *= 5) {
        GArray *fixes = fixes_new();
        for (int64_t at_s = 0; at_s < 9 * stay_s; at_s += 4)
            fix_add(fixes, at_s, (double)(at_s / stay_s % 2 * 220), 0, 20);
        assert_int_equal(metered_m(fixes), 0);
    }
}

static void a_parked_car_that_drifts_and_says_that_it_stands_goes_nowhere(void **state)
{
    GArray *fixes = fixes_new();
    for (int64_t at_s = 0; at_s < 1800; at_s += 4) {
        fix_add(fixes, at_s, 90 * sin((double)at_s / 60), 0, 10);
        g_array_index(fixes, struct fix, fixes->len - 1).speed_cmps = 0;
    }
    assert_int_equal(metered_m(fixes), 0);
}

static void a_parked_car_whose_last_fix_leaps_goes_nowhere(void **state)
{
    GArray *fixes = fixes_new();
    for (int64_t at_s = 0; at_s <= 40; at_s += 4)
        fix_add(fixes, at_s, at_s == 40 ? 220 : 0, 0, 5);
    assert_int_equal(metered_m(fixes), 0);
}

static void a_receiver_that_freezes_and_catches_up_loses_nothing(void **state)
{
    GArray *fixes = fixes_new();
    for (int64_t at_s = 0; at_s <= 204; at_s += 4)
        fix_add(fixes, at_s, (double)(10 * (at_s - at_s % 20)), 0, 5);
    assert_int_equal(metered_m(fixes), 2000);
}

static void no_fixes_measure_more_than_a_car_could_drive(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    for (int round = 0; round < 2000; round++) {
        int32_t span_s = g_rand_int_range(random, 0, 300);
        double reach_m = pow(10, g_rand_double_range(random, 1, 5));
        struct booked_ride ride = {
            { 0, 30 }, { 1, 30 }, 150000, 1 + round, { 0, span_s * INT64_C(1000) }
        };
        g_autoptr(GArray) fixes = fixes_new();
        for (int count = round % 50; count > 0; count--)
            fix_add(fixes, g_rand_int_range(random, 0, span_s + 1), reach_m * g_rand_double(random),
                    0, 5);
        g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct trail_gap));
        struct measure measure = ride_measure(&ride, fixes, gaps);
        assert_true(measure.seen_m >= 0 && measure.filled_m >= 0);
        assert_true(measure.seen_m + measure.filled_m <= 55.6 * span_s);
        assert_true(measure.duration_s >= 0 && measure.duration_s <= span_s);
    }
}

static void a_crawl_is_no_jitter(void **state)
{
    GArray *fixes = fixes_new();
    for (int64_t at_s = 0; at_s <= 2000; at_s += 2)
        fix_add(fixes, at_s, (double)at_s, 0, 5);
    assert_in_range(metered_m(fixes), 1920, 2000);
}

static void one_fix_or_none_has_no_length(void **state)
{
    assert_int_equal(metered_m(fixes_new()), 0);
    assert_int_equal(metered_m(g_array_set_size(drive_new(), 1)), 0);
}

static void a_stored_trail_is_cut_to_its_span(void **state)
{
    g_autoptr(GArray) drive = drive_new();
    g_autoptr(GByteArray) trail = g_byte_array_new();
    for (size_t i = 0; i < drive->len; i++)
        trail_append(trail, &g_array_index(drive, struct fix, i));
    GArray *fixes = fixes_new();
    trail_unpack(trail->data, trail->len, 150000, 250000, fixes);
    assert_int_equal(metered_m(fixes), 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixes_count_in_the_order_of_their_times),
        cmocka_unit_test(dirt_adds_nothing),
        cmocka_unit_test(a_tunnel_counts_as_a_straight_line),
        cmocka_unit_test(a_parked_car_goes_nowhere),
        cmocka_unit_test(a_parked_car_that_flits_between_two_places_goes_nowhere),
        cmocka_unit_test(a_parked_car_that_drifts_and_says_that_it_stands_goes_nowhere),
        cmocka_unit_test(a_receiver_that_freezes_and_catches_up_loses_nothing),
        cmocka_unit_test(no_fixes_measure_more_than_a_car_could_drive),
        cmocka_unit_test(a_parked_car_among_towers_goes_next_to_nowhere),
        cmocka_unit_test(a_parked_car_whose_last_fix_leaps_goes_nowhere),
        cmocka_unit_test(a_crawl_is_no_jitter),
        cmocka_unit_test(one_fix_or_none_has_no_length),
        cmocka_unit_test(a_stored_trail_is_cut_to_its_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
