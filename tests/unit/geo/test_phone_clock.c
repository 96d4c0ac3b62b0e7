/* Tests that a phone with a wrong clock is told apart from one that is sending a backlog. */
#include "unit.h"

#include "core/reports/phone_clock.h"

static const int64_t start_ms = 1767225600000;

/* Reports every four seconds, each up to a second late. Returns the time after the last. */
static int64_t report_live(struct phone_clock *clock, int64_t behind_ms, int64_t now_ms,
                           GRand *random)
{
    for (int i = 0; i < 4; i++, now_ms += 4000)
        phone_clock_observe(clock, now_ms - behind_ms - g_rand_int_range(random, 0, 1000), now_ms);
    return now_ms;
}

static void a_clock_is_followed_however_it_is_set_and_set_again(void **state)
{
    static const int64_t errors_ms[] = { 0,      5000,    -5000,     90000,
                                         -90000, 3600000, -86400000, 619315200000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    struct phone_clock clock = { 0 };
    int64_t now_ms = start_ms;
    for (int i = 0; i < 2000; i++) {
        int64_t behind_ms = errors_ms[g_rand_int(random) % G_N_ELEMENTS(errors_ms)];
        now_ms = report_live(&clock, behind_ms, now_ms, random);
        assert_in_range(clock.behind_ms - behind_ms, 0, 1000);
        assert_int_equal(phone_clock_is_right(&clock), behind_ms == 0);
    }
}

static void a_backlog_teaches_a_clock_nothing(void **state)
{
    static const double paces[] = { 0, 0.5, 1.5, 4, 100 }; /* seconds of fixes sent in a second */
    for (size_t i = 0; i < G_N_ELEMENTS(paces); i++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(i);
        struct phone_clock clock = { 0 };
        int64_t now_ms = report_live(&clock, 90000, start_ms, random) + 7200000;
        int64_t learned_ms = clock.behind_ms;
        for (int passed_ms = 0; passed_ms < 60000; passed_ms += g_rand_int_range(random, 1, 3000)) {
            phone_clock_observe(&clock, start_ms + (int64_t)(paces[i] * passed_ms),
                                now_ms + passed_ms);
            assert_int_equal(clock.behind_ms, learned_ms);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clock_is_followed_however_it_is_set_and_set_again),
        cmocka_unit_test(a_backlog_teaches_a_clock_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
