/* Times on a city's clock, across its changes. */
#include "unit.h"

#include "base/formats/timestamp.h"
#include "core/booking/local_time.h"

static void times_are_read_or_their_faults_named(void **state)
{
    static const struct {
        const char *zone, *given, *outcome;
    } cases[] = {
        { "America/New_York", "2030-01-15T08:30", "2030-01-15T13:30:00.000Z" },
        { "America/New_York", "2030-07-15 08:30:20", "2030-07-15T12:30:20.000Z" },
        { "America/New_York", "2030-07-15T08:30:00Z", "2030-07-15T08:30:00.000Z" },
        { "America/New_York", "2030-03-10T01:59", "2030-03-10T06:59:00.000Z" },
        { "America/New_York", "2030-03-10T02:00", "is skipped" },
        { "America/New_York", "2030-03-10T03:00", "2030-03-10T07:00:00.000Z" },
        { "America/New_York", "2030-11-03T00:59", "2030-11-03T04:59:00.000Z" },
        { "America/New_York", "2030-11-03T01:00", "comes twice" },
        { "America/New_York", "2030-11-03T01:30-04:00", "2030-11-03T05:30:00.000Z" },
        { "America/New_York", "2030-11-03T01:30-05:00", "2030-11-03T06:30:00.000Z" },
        { "America/New_York", "2030-11-03T02:00", "2030-11-03T07:00:00.000Z" },
        { "America/New_York", "2050-03-13T02:30", "is skipped" },
        { "Australia/Lord_Howe", "2030-10-06T02:15", "is skipped" },
        { "Australia/Lord_Howe", "2030-10-06T02:30", "2030-10-05T15:30:00.000Z" },
        { "Asia/Kathmandu", "2030-06-01T00:00", "2030-05-31T18:15:00.000Z" },
        { "UTC", "2030-02-30T08:30", "must be like" },
        { "UTC", "2030-06-01", "must be like" },
        { "UTC", "2030-06-01T08:30 pm", "must be like" },
        { "UTC", "06/01/2030 08:30", "must be like" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(cases[i].zone);
        int64_t at_ms = 0;
        const char *fault = local_time_read(cases[i].given, zone, &at_ms);
        struct timestamp read = timestamp_format(at_ms);
        if (!g_str_has_prefix(fault ?: read.text, cases[i].outcome))
            fail_msg("%s: %s", cases[i].given, fault ?: read.text);
    }
}

/* Returns how many quarters of an hour in 2030 cannot be told from another without their offset. */
static int year_read_back(const char *name)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(name);
    int repeated = 0;
    for (int64_t quarter = 0; quarter < INT64_C(365) * 96; quarter++) {
        int64_t at_ms = (1893456000 + quarter * 900) * 1000;
        int64_t read_ms = 0;
        g_autofree char *text = local_time_format(at_ms, zone);
        assert_null(local_time_read(text, zone, &read_ms));
        assert_int_equal(read_ms, at_ms);
        text[strlen("2030-01-01T00:00")] = '\0';
        repeated += local_time_read(text, zone, &read_ms) != NULL;
        assert_int_equal(read_ms, at_ms);
    }
    return repeated;
}

static void a_whole_year_reads_back_but_for_the_repeated_hour(void **state)
{
    assert_int_equal(year_read_back("Europe/Lisbon"), 8);
    assert_int_equal(year_read_back("Australia/Lord_Howe"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_or_their_faults_named),
        cmocka_unit_test(a_whole_year_reads_back_but_for_the_repeated_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
