/* The built-in travel estimate. */
#include "unit.h"

#include "travel/core/travel.h"

static void a_longer_leg_takes_longer_at_a_plausible_speed(void **state)
{
    const struct point start = { 10, 179.9 };
    struct leg last = travel_estimate(start, start);
    assert_true(last.distance_m == 0 && last.duration_s == 0);
    for (int step = 0; step < 234; step++) {
        double east = 0.0001 * pow(1.05, step);
        struct point end = { 10, remainder(start.lon + east, 360) };
        struct leg leg = travel_estimate(start, end);
        assert_true(leg.distance_m >= point_distance_m(start, end));
        assert_true(leg.distance_m > last.distance_m && leg.duration_s > last.duration_s);
        assert_in_range(llround(leg.distance_m / leg.duration_s), 3, 30);
        assert_float_equal(travel_estimate(end, start).duration_s, leg.duration_s, 0.1);
        last = leg;
    }
}

/* Pooling relies on both: a stop never saves time, and one on a short way costs none. */
static void legs_add_up(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        struct point points[3];
        for (int j = 0; j < 3; j++)
            points[j] = (struct point){ g_rand_double_range(random, 40, 40.1),
                                        g_rand_double_range(random, -74, -73.9) };
        assert_true(travel_estimate(points[0], points[2]).duration_s <=
                    travel_estimate(points[0], points[1]).duration_s +
                        travel_estimate(points[1], points[2]).duration_s + 1e-6);
    }
    const struct point start = { 40, -74 }, stop = { 40.007, -74 }, end = { 40.02, -74 };
    assert_float_equal(
        travel_estimate(start, end).duration_s,
        travel_estimate(start, stop).duration_s + travel_estimate(stop, end).duration_s, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_longer_leg_takes_longer_at_a_plausible_speed),
        cmocka_unit_test(legs_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
