/* Tests RFC 3339 times against a table, and by formatting and parsing them back. */
#include "unit.h"

#include "base/formats/timestamp.h"

static const int64_t new_year_ms = 1767225600000; /* of 2026 */

static void every_spelling_gives_its_millisecond(void **state)
{
    static const struct {
        const char *text;
        int64_t after_new_year_ms;
    } cases[] = {
        { "2026-01-01T00:00:00Z", 0 },
        { "2026-01-01t00:00:00z", 0 },
        { "2026-01-01 00:00:00-00:00", 0 },
        { "2026-01-01T05:45:00+05:45", 0 },
        { "2025-12-31T14:30:00-09:30", 0 },
        { "2026-01-01T07:00:00+0700", 0 },
        { "2026-01-01T00:00:00.1Z", 100 },
        { "2026-01-01T00:00:58.001Z", 58001 },
        { "2026-01-01T00:00:00.123456789Z", 123 },
        { "2025-12-31T23:59:59.9999Z", 0 },
        { "2025-12-31T23:59:60Z", -1000 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t unix_ms = 0;
        assert_true(timestamp_parse(cases[i].text, &unix_ms));
        assert_int_equal(unix_ms - new_year_ms, cases[i].after_new_year_ms);
    }
}

static void what_names_no_instant_is_refused(void **state)
{
    static const char *const texts[] = {
        "",
        "2026-01-01",
        "2026-01-01T00:00:00",
        "2026-02-29T00:00:00Z",
        "2026-01-01T24:00:00Z",
        "2026-01-01T00:00:00+99:00",
        "2026-01-01T00:00:00Z ",
        "0000-01-01T00:00:00Z",
        "1767225600",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (timestamp_parse(texts[i], &(int64_t){ 0 }))
            fail_msg("took \"%s\"", texts[i]);
}

static void what_is_written_reads_back(void **state)
{
    struct timestamp stamp = timestamp_format(new_year_ms + 7);
    assert_string_equal(stamp.text, "2026-01-01T00:00:00.007Z");

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        int64_t written_ms = (int64_t)g_rand_double_range(random, 0, 2.5e14);
        int64_t read_ms = 0;
        stamp = timestamp_format(written_ms);
        assert_true(timestamp_parse(stamp.text, &read_ms));
        assert_int_equal(read_ms, written_ms);
    }
}

/* GLib's complaints about its arguments are fatal here, as they would be stray lines in a log. */
static void no_damage_to_a_time_upsets_the_parser(void **state)
{
    static const char alphabet[] = "0123456789:-+.,TWZ \xff";
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 50000; i++) {
        char text[] = "9999-12-31T23:59:59.999-23:59";
        for (int changes = 1 + i % 3; changes > 0; changes--)
            text[g_rand_int(random) % (sizeof text - 1)] =
                alphabet[g_rand_int(random) % sizeof alphabet];
        timestamp_parse(text, &(int64_t){ 0 });
    }
    g_autofree char *nines = g_strnfill(400, '9');
    g_autofree char *long_fraction = g_strdup_printf("2026-01-01T00:00:00.%sZ", nines);
    timestamp_parse(long_fraction, &(int64_t){ 0 });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_its_millisecond),
        cmocka_unit_test(what_names_no_instant_is_refused),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(no_damage_to_a_time_upsets_the_parser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
