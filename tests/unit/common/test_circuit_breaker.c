/* Tests when the circuit breaker opens, admits a trial, and closes again. */
#include "unit.h"

#include "api/limits/circuit_breaker.h"

static void only_a_run_of_failures_opens_it(void **state)
{
    struct breaker breaker = { 0 };
    for (int round = 0; round < 3; round++) {
        breaker_succeed(&breaker);
        for (int i = 1; i < BREAKER_FAILURES; i++)
            assert_false(breaker_fail(&breaker, 0));
        assert_true(breaker_admits(&breaker, 0));
    }
    assert_true(breaker_fail(&breaker, 0));
    assert_false(breaker_admits(&breaker, 0));
}

static void an_open_one_admits_a_trial_after_each_pause_until_one_succeeds(void **state)
{
    struct breaker breaker = { 0 };
    while (!breaker_fail(&breaker, 0))
        continue;
    for (int64_t now_ms = 1; now_ms <= 4 * BREAKER_PAUSE_MS; now_ms++) {
        assert_int_equal(breaker_admits(&breaker, now_ms), now_ms % BREAKER_PAUSE_MS == 0);
        assert_true(breaker_fail(&breaker, now_ms));
    }
    breaker_succeed(&breaker);
    assert_true(breaker_admits(&breaker, 4 * BREAKER_PAUSE_MS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_run_of_failures_opens_it),
        cmocka_unit_test(an_open_one_admits_a_trial_after_each_pause_until_one_succeeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
