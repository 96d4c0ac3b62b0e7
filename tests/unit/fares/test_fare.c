/* Fares against worked examples and wider arithmetic. */
#include "unit.h"

#include "fares/fare.h"

static int64_t fare_amount(const struct tariff *tariff, int64_t distance_m, int64_t duration_s)
{
    json_auto_t *lines =
        fare_lines(&(struct fare_terms){ *tariff, .surge = 1 }, distance_m, duration_s);
    return fare_total(lines);
}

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

static int64_t fare_adjusted(int64_t amount, double surge, int64_t discount_percent)
{
    struct fare_terms terms = { { amount }, .surge = surge, .discount_percent = discount_percent };
    json_auto_t *lines = fare_lines(&terms, 0, 0);
    return fare_total(lines);
}

static void a_fare_is_adjusted_with_one_rounding(void **state)
{
    assert_int_equal(fare_adjusted(999, 1, 0), 999);
    assert_int_equal(fare_adjusted(1002, 1, 25), 752);
    assert_int_equal(fare_adjusted(5, 1.1, 10), 5);
    assert_int_equal(fare_adjusted(1000, surge_capped(2, 1.159), 0), 1150);
}

static void lines_with_surge_and_a_discount_add_up_to_a_fare_that_is_rounded_twice(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < 20000; i++) {
        int64_t rates[4];
        for (int j = 0; j < 4; j++)
            rates[j] = g_rand_int_range(random, 0, g_rand_boolean(random) ? 200 : 1000000000);
        int64_t metres = g_rand_int_range(random, 0, 1000000);
        int64_t seconds = g_rand_int_range(random, 0, 100000);
        int64_t surge = g_rand_int_range(random, 100, 501),
                discount = g_rand_int_range(random, 0, 91);
        struct fare_terms terms = { { rates[0], rates[1], rates[2], rates[3] },
                                    .surge = (double)surge / 100,
                                    .discount_percent = discount };
        json_auto_t *lines = fare_lines(&terms, metres, seconds);
        int64_t parts = 3 * rates[1] * metres + 50 * rates[2] * seconds;
        int64_t whole = MAX(rates[3], rates[0] + (parts + 1500) / 3000);
        assert_int_equal(fare_total(lines), (whole * surge * (100 - discount) + 5000) / 10000);
    }
}

static void a_ride_that_was_left_open_for_years_does_not_overflow(void **state)
{
    struct fare_terms terms = { { .per_minute = 1000000000 }, .surge = 5 };
    json_auto_t *lines = fare_lines(&terms, 0, 300000000);
    assert_int_equal(fare_total(lines), INT64_C(25000000000000000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fares_agree_with_worked_examples),
        cmocka_unit_test(a_fare_is_within_half_a_unit_of_the_exact_one),
        cmocka_unit_test(a_fare_is_adjusted_with_one_rounding),
        cmocka_unit_test(lines_with_surge_and_a_discount_add_up_to_a_fare_that_is_rounded_twice),
        cmocka_unit_test(a_ride_that_was_left_open_for_years_does_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
