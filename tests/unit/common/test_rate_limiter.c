/* Tests that the rate limiter behaves as a token bucket does. */
#include "unit.h"

#include "api/limits/rate_limiter.h"

enum { RATE = 20, BURST = 50, COST_US = G_USEC_PER_SEC / RATE, START_US = G_USEC_PER_SEC };

static const struct caller rider = { .role = ROLE_RIDER, .id = "a" };

static int admitted_at_once(struct rate_limiter *limiter, const struct caller *caller,
                            int64_t now_us)
{
    int count = 0;
    while (rate_limiter_wait_us(limiter, caller, now_us) == 0)
        count++;
    return count;
}

static void each_caller_has_a_burst_that_does_not_grow_with_waiting(void **state)
{
    struct rate_limiter *limiter = rate_limiter_new(RATE, BURST);
    const struct caller others[] = { { .role = ROLE_DRIVER, .id = "a" },
                                     { .role = ROLE_RIDER, .id = "b" } };
    assert_int_equal(admitted_at_once(limiter, &rider, START_US), BURST);
    assert_int_equal(admitted_at_once(limiter, &others[0], START_US), BURST);
    assert_int_equal(admitted_at_once(limiter, &others[1], START_US), BURST);
    assert_int_equal(admitted_at_once(limiter, &rider, START_US + G_USEC_PER_SEC), RATE);
    assert_int_equal(admitted_at_once(limiter, &rider, START_US + G_TIME_SPAN_DAY), BURST);
    rate_limiter_free(limiter);
}

static void waits_are_those_of_a_token_bucket(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct rate_limiter *limiter = rate_limiter_new(RATE, BURST);
    int64_t now_us = START_US;
    int64_t saved_us = BURST * COST_US;
    for (int i = 0; i < 50000; i++) {
        int64_t gap_us = g_rand_int_range(random, 0, i / 500 % 2 ? 3 * COST_US : COST_US);
        now_us += gap_us;
        saved_us = MIN(saved_us + gap_us, BURST * COST_US);
        assert_int_equal(rate_limiter_wait_us(limiter, &rider, now_us), MAX(0, COST_US - saved_us));
        saved_us -= saved_us >= COST_US ? COST_US : 0;
    }
    rate_limiter_free(limiter);
}

static void a_crowd_is_never_limited_and_does_not_free_one_who_is(void **state)
{
    struct rate_limiter *limiter = rate_limiter_new(RATE, BURST);
    admitted_at_once(limiter, &rider, START_US);
    for (int i = 0; i < 200000; i++) {
        struct caller driver = { .role = ROLE_DRIVER };
        g_snprintf(driver.id, sizeof driver.id, "driver-%d", i);
        assert_int_equal(rate_limiter_wait_us(limiter, &driver, START_US), 0);
    }
    assert_int_equal(rate_limiter_wait_us(limiter, &rider, START_US), COST_US);
    rate_limiter_free(limiter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_caller_has_a_burst_that_does_not_grow_with_waiting),
        cmocka_unit_test(waits_are_those_of_a_token_bucket),
        cmocka_unit_test(a_crowd_is_never_limited_and_does_not_free_one_who_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
