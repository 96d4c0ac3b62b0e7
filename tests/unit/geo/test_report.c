/* Tests the verdicts on a report's fixes, and the text of its reply. JSON is written with single
 * quotes here. */
#include "unit.h"

#include "core/reports/reply.h"

static const int64_t now_ms = 1767225600000; /* the start of 2026 */

static json_t *parsed(struct arena *arena, const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    return json_keep(arena, json);
}

static struct report_refusal quoted_read(const char *quoted, struct arena *arena,
                                         struct report *report)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    return report_read(text, strlen(text), now_ms, &(struct phone_clock){ 0 }, arena, report);
}

static struct report report_of(const char *quoted)
{
    auto_arena arena = { 0 };
    struct report report;
    struct report_refusal refusal = quoted_read(quoted, &arena, &report);
    assert_true(!refusal.malformed && !refusal.faults);
    return report;
}

#define AT(time) "{'lat':1,'lon':1,'at':" #time "}"

static void each_fix_gets_its_verdict(void **state)
{
    static const struct {
        const char *fix;
        enum fix_verdict verdict;
    } cases[] = {
        { "{'lat':0,'lon':32.5,'unknown':[]}", FIX_ACCEPTED },
        { "{'lat':0,'lon':-0.0}", FIX_NULL_ISLAND },
        { "{'lat':1e-9,'lon':0}", FIX_NULL_ISLAND },
        { "{'lat':90.0000001,'lon':0}", FIX_INVALID },
        { "{'lat':'1','lon':1}", FIX_INVALID },
        { "{'lat':1}", FIX_INVALID },
        { "7", FIX_INVALID },
        { "[{'lat':1,'lon':1}]", FIX_INVALID },
        { "{'lat':{'lat':1},'lon':1}", FIX_INVALID },
        { "{'lon':1,'within':{'lat':1}}", FIX_INVALID },
        { "{'lat':1,'within':{'lat':91,'at':[{}]},'\\u006con':1e0}", FIX_ACCEPTED },
        { AT(null), FIX_ACCEPTED },
        { AT(false), FIX_INVALID },
        { AT(1767225900), FIX_ACCEPTED },
        { AT(1767225900001), FIX_IN_FUTURE },
        { AT(1e308), FIX_IN_FUTURE },
        { AT(1766620800), FIX_ACCEPTED },
        { AT(1766620799.999), FIX_TOO_OLD },
        { AT(-1e300), FIX_TOO_OLD },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *backlog = g_strdup_printf("[%s]", cases[i].fix);
        if (report_of(backlog).verdicts[0] != cases[i].verdict)
            fail_msg("%s", cases[i].fix);
    }
}

static void a_lone_fix_is_refused_with_every_wrong_field(void **state)
{
    static const char *const fields[] = { "lat", "lon", "at", "speed_mps" };
    auto_arena arena = { 0 };
    json_t *faults =
        quoted_read("{'lat':91,'at':'noon','speed_mps':[]}", &arena, &(struct report){ 0 }).faults;
    assert_int_equal(json_array_size(faults), G_N_ELEMENTS(fields));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        assert_string_equal(json_get_text(json_array_get(faults, i), "field"), fields[i]);
}

static void a_damaged_report_that_is_taken_means_what_jansson_reads(void **state)
{
    static const char alphabet[] = "{}[],:\"\\-.e019 ";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 20000; i++) {
        char text[] = "{\"x\":[{\"lat\":5}],\"lat\":-12.5,\"y\":\"abc\",\"lon\":100.25}";
        for (int changes = 1 + i % 2; changes > 0; changes--)
            text[g_rand_int(random) % strlen(text)] =
                alphabet[g_rand_int(random) % strlen(alphabet)];
        auto_arena arena = { 0 };
        struct report report;
        struct report_refusal refusal =
            report_read(text, strlen(text), now_ms, &(struct phone_clock){ 0 }, &arena, &report);
        if (refusal.malformed || refusal.faults || report.accepted == 0)
            continue;
        json_t *fix = json_keep(&arena, json_loads(text, 0, NULL));
        if (fabs(report.newest.point.lat - json_get_number(fix, "lat")) > 1e-7 ||
            fabs(report.newest.point.lon - json_get_number(fix, "lon")) > 1e-7)
            fail_msg("%s", text);
    }
}

static void headings_are_whole_degrees_or_unknown(void **state)
{
    static const double cases[][2] = {
        { 0, 0 }, { 90.4, 90 }, { 359.6, 0 }, { 1e9, 280 }, { -1, NO_HEADING }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *fix = g_strdup_printf("{'lat':1,'lon':1,'heading_deg':%f}", cases[i][0]);
        assert_int_equal(report_of(fix).newest.heading_deg, (int)cases[i][1]);
    }
}

static void a_backlog_that_is_dated_ahead_is_moved_back_whole(void **state)
{
    auto_arena arena = { 0 };
    struct report report;
    quoted_read("[" AT(1767229190) "," AT(1767229200) "," AT(1767229100) "]", &arena, &report);
    assert_int_equal(report.accepted, 3);
    assert_int_equal(report.newest.at_ms, now_ms);
    assert_int_equal(report.backlog[0].at_ms, now_ms - 10000);
    assert_int_equal(report.backlog[2].at_ms, now_ms - 100000);
}

static void one_bad_date_moves_no_other_fix(void **state)
{
    struct report report =
        report_of("[" AT(1767225590) "," AT(1767225840) "," AT(1867225840) "," AT(1767225595) "]");
    assert_int_equal(report.newest.at_ms, now_ms - 5000);
    assert_int_equal(report.verdicts[2], FIX_IN_FUTURE);
}

static void of_fixes_without_times_the_last_is_the_position(void **state)
{
    struct fix newest = report_of("[{'lat':1,'lon':1},{'lat':2,'lon':2}]").newest;
    assert_true(newest.point.lat == 2 && newest.at_ms == now_ms && newest.arrived_ms == now_ms);
}

static void assert_reply(const struct report *report, const char *work, const char *expected)
{
    auto_arena arena = { 0 };
    const char *text = report_reply(report, work, NULL, now_ms, &arena);
    if (!json_equal(parsed(&arena, text), parsed(&arena, expected)))
        fail_msg("%s", text);
}

static void the_reply_names_each_dropped_fix(void **state)
{
    struct report report = report_of("[" AT(null) ",{}]");
    assert_reply(
        &report, NULL,
        "{'accepted':1,'dropped':[{'index':1,'reason':'invalid'}],'offers':[],'trips':[]}");
    report_outranked(&report);
    assert_reply(&report, "",
                 "{'accepted':0,'dropped':[{'index':0,'reason':'out_of_order'},"
                 "{'index':1,'reason':'invalid'}],'offers':[],'trips':[]}");
}

#define OPEN_OFFER "{'id':'a\\nb','expires_at':'2026-01-01T00:00:00.001Z'}"
#define SPENT_OFFER "{'expires_at':'2026-01-01T00:00:00.000Z'}"

static void the_reply_carries_trips_and_the_offers_that_are_still_open(void **state)
{
    auto_arena arena = { 0 };
    struct report report = report_of(AT(null));
    json_t *offers = parsed(&arena, "[" SPENT_OFFER "," OPEN_OFFER "," SPENT_OFFER "]");
    assert_reply(&report, work_format(offers, parsed(&arena, "[{'id':'t'}]"), NULL, 7, &arena),
                 "{'accepted':1,'dropped':[],'offers':[" OPEN_OFFER "],'trips':[{'id':'t'}]}");
    assert_string_equal(work_format(parsed(&arena, "[]"), parsed(&arena, "[]"), NULL, 0, &arena),
                        "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fix_gets_its_verdict),
        cmocka_unit_test(a_lone_fix_is_refused_with_every_wrong_field),
        cmocka_unit_test(a_damaged_report_that_is_taken_means_what_jansson_reads),
        cmocka_unit_test(headings_are_whole_degrees_or_unknown),
        cmocka_unit_test(a_backlog_that_is_dated_ahead_is_moved_back_whole),
        cmocka_unit_test(one_bad_date_moves_no_other_fix),
        cmocka_unit_test(of_fixes_without_times_the_last_is_the_position),
        cmocka_unit_test(the_reply_names_each_dropped_fix),
        cmocka_unit_test(the_reply_carries_trips_and_the_offers_that_are_still_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
