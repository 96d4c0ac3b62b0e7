/* Tests the text that a Prometheus scrape gets. */
#include "unit.h"

#include <math.h>

#include "api/metrics.h"

static void assert_scrape_has(const char *lines)
{
    g_autoptr(GString) text = g_string_new("");
    metrics_write(text);
    if (!strstr(text->str, lines))
        fail_msg("no\n%sin\n%s", lines, text->str);
}

static void each_set_of_labels_is_one_series(void **state)
{
    static struct metric calls = { "calls_total", METRIC_COUNTER, "Calls." };
    series_add(metric_series(&calls, "to", "a", "by", "b"), 123456789012);
    series_add(metric_series(&calls, "to", "a", "by", "b"), 1);
    series_add(metric_series(&calls, "to", "b", "by", "a"), 0);
    assert_scrape_has("# HELP calls_total Calls.\n# TYPE calls_total counter\n");
    assert_scrape_has("\ncalls_total{to=\"a\",by=\"b\"} 123456789013\n");
    assert_scrape_has("\ncalls_total{to=\"b\",by=\"a\"} 0\n");
}

static void a_gauge_keeps_its_last_value(void **state)
{
    static struct metric level = { "level", METRIC_GAUGE, "Level." };
    series_set(metric_series(&level), 7);
    series_set(metric_series(&level), -0.5);
    assert_scrape_has("# TYPE level gauge\nlevel -0.5\n");
}

static void buckets_are_cumulative_and_include_their_bounds(void **state)
{
    static const double bounds[] = { 0.5, 2, INFINITY };
    static const double values[] = { 0, 0.5, 0.75, 100 };
    static struct metric waits = { "waits", METRIC_HISTOGRAM, "Waits.", bounds };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        series_observe(metric_series(&waits, "on", "x"), values[i]);
    assert_scrape_has("# TYPE waits histogram\n"
                      "waits_bucket{on=\"x\",le=\"0.5\"} 2\n"
                      "waits_bucket{on=\"x\",le=\"2\"} 3\n"
                      "waits_bucket{on=\"x\",le=\"+Inf\"} 4\n"
                      "waits_sum{on=\"x\"} 101.25\n"
                      "waits_count{on=\"x\"} 4\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_set_of_labels_is_one_series),
        cmocka_unit_test(a_gauge_keeps_its_last_value),
        cmocka_unit_test(buckets_are_cumulative_and_include_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
