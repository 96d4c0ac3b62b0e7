/* Fares against worked examples and wider arithmetic, and the travel estimate that feeds them. */
#include "unit.h"

#include "core/pricing/fare.h"
#include "core/travel/travel.h"

static void fares_agree_with_worked_examples(void **state)
{
    static const struct {
        struct tariff tariff;
        int64_t distance_m, duration_s, amount;
    } cases[] = {
        { { 250, 150, 40, 500 }, 4000, 600, 1250 },
        { { 250, 150, 40, 500 }, 0, 0, 500 },
        { { 0, 0, 0, 0 }, 4000, 600, 0 },
        { { 0, 1, 0, 0 }, 499, 0, 0 },
        { { 0, 1, 0, 0 }, 500, 0, 1 },
        { { 0, 0, 1, 0 }, 0, 29, 0 },
        { { 0, 0, 1, 0 }, 0, 30, 1 },
        /* Rounding each part would give 0 for the first, and 2 for the second. */
        { { 0, 1, 1, 0 }, 300, 15, 1 },
        { { 0, 1, 1, 0 }, 500, 30, 1 },
        /* The highest rates and the longest ride. */
        { { 1000000000, 1000000000, 1000000000, 0 }, 1300000, 144960, 3717000000000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(fare_amount(&cases[i].tariff, cases[i].distance_m, cases[i].duration_s),
                         cases[i].amount);
}

static void a_fare_is_within_half_a_unit_of_the_exact_one(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 50000; i++) {
        int most = i % 2 ? 1000 : 1000000000;
        struct tariff tariff = { g_rand_int_range(random, 0, most),
                                 g_rand_int_range(random, 0, most),
                                 g_rand_int_range(random, 0, most) };
        int64_t distance_m = g_rand_int_range(random, 0, 1300000);
        int64_t duration_s = g_rand_int_range(random, 0, 150000);
        __int128 exact = (__int128)tariff.base * 60000 + (__int128)tariff.per_km * distance_m * 60 +
                         (__int128)tariff.per_minute * duration_s * 1000;
        __int128 excess = (__int128)fare_amount(&tariff, distance_m, duration_s) * 60000 - exact;
        assert_true(excess > -30000 && excess <= 30000);
    }
}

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
        cmocka_unit_test(fares_agree_with_worked_examples),
        cmocka_unit_test(a_fare_is_within_half_a_unit_of_the_exact_one),
        cmocka_unit_test(a_longer_leg_takes_longer_at_a_plausible_speed),
        cmocka_unit_test(legs_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
