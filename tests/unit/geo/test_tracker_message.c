/* Tests the reading of phone trackers' messages. JSON is written with single quotes here. */
#include "unit.h"

#include "core/reports/report.h"
#include "core/reports/tracker_message.h"

static const int64_t now_ms = 1767225660000; /* a minute into 2026 */

static const char form[] = "id=481207&timestamp=1767225600&lat=10.7769&lon=106.7009&speed=19.44"
                           "&bearing=90.0&accuracy=6.0&batt=76.0";
static const char *const bodies[] = {
    form,
    "{'device_id':'481207','location':{'timestamp':'2026-01-01T00:00:00.000Z','coords':"
    "{'latitude':10.7769,'longitude':106.7009,'accuracy':6,'speed':10,'heading':90}}}",
    " {'_type':'location','lat':10.7769,'lon':106.7009,'tst':1767225600,'acc':6,'vel':36,'cog':90}",
};

static struct report report_of(const char *query, const char *quoted, size_t length)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    g_autofree char *unended = g_memdup2(text, MAX(length, 1));
    struct given_fix fix;
    struct report report = { 0 };
    if (tracker_message_read(query, unended, length, &fix))
        report_of_fix(&fix, now_ms, &(struct phone_clock){ 0 }, &report);
    return report;
}

static struct report body_report(const char *quoted)
{
    return report_of("", quoted, strlen(quoted));
}

static void assert_is_the_example(struct report report)
{
    assert_int_equal(report.accepted, 1);
    assert_true(fabs(report.newest.point.lat - 10.7769) < 1e-6);
    assert_true(fabs(report.newest.point.lon - 106.7009) < 1e-6);
    assert_int_equal(report.newest.at_ms, now_ms - 60000);
    assert_int_equal(report.newest.speed_cmps, 1000);
    assert_int_equal(report.newest.accuracy_m, 6);
    assert_int_equal(report.newest.heading_deg, 90);
}

static void every_format_gives_the_same_fix(void **state)
{
    assert_is_the_example(report_of(form, "", 0));
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        assert_is_the_example(body_report(bodies[i]));
}

static void unknown_and_senseless_readings_leave_the_position(void **state)
{
    const char *const texts[] = {
        "lat=1&lon=%32&accuracy=0.0&speed=nan&bearing=1e99&&x&batt=%zz",
        "lat=1&lon=2&accuracy=%ff&speed=&bearing=%00",
        "{'location':{'coords':{'latitude':1,'longitude':2,'speed':-1,'heading':-1}}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct report report = body_report(texts[i]);
        assert_int_equal(report.accepted, 1);
        assert_int_equal(report.newest.at_ms, now_ms);
        assert_int_equal(report.newest.accuracy_m, 0);
        assert_int_equal(report.newest.speed_cmps, NO_SPEED);
        assert_int_equal(report.newest.heading_deg, NO_HEADING);
    }
}

static void other_messages_hold_no_fix(void **state)
{
    const char *const texts[] = {
        "",
        "[]",
        "id=1&timestamp=1767225600",
        "lat=91&lon=2",
        "lat=1x&lon=2",
        "lat=1&lon=2&timestamp=soon",
        "{'_type':'waypoint','lat':1,'lon':2}",
        "{'location':{'coords':7,'timestamp':1}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_int_equal(body_report(texts[i]).count, 0);
}

static void a_document_that_is_cut_short_holds_no_fix(void **state)
{
    for (size_t i = 1; i < G_N_ELEMENTS(bodies); i++)
        for (size_t length = 0; length < strlen(bodies[i]); length++)
            assert_int_equal(report_of("", bodies[i], length).count, 0);
}

static bool alarm_of(const char *query, const char *quoted, struct tracker_alarm *alarm)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    g_autofree char *unended = g_memdup2(text, MAX(strlen(text), 1));
    return tracker_alarm_read(query, unended, strlen(text), alarm);
}

static void an_sos_is_heard_however_little_else_can_be_read(void **state)
{
    static const struct {
        const char *query, *body;
        bool has_point, is_dated;
    } cases[] = {
        { "lat=1&lon=2&timestamp=1767225600&alarm=sos", "", true, true },
        { "", "alarm=sos&lat=1&lon=2&timestamp=soon", true, true },
        { "", "id=1&timestamp=1767225600&alarm=SOS\n", false, true },
        { "", "lat=0&lon=0&alarm=sos", false, false },
        { "", "lat=91&lon=2&alarm=sos", false, false },
        { "", "{'location':{'coords':{'latitude':1,'longitude':2},'alarm':'sos'}}", true, false },
        { "", "{'location':{'timestamp':1767225600,'extras':{'alarm' : 'sos'}}}", false, true },
        { "", "{'location':{'coords':{'speed':NaN},'extras':{'alarm':'sos'}}}", false, false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct tracker_alarm alarm;
        assert_true(alarm_of(cases[i].query, cases[i].body, &alarm));
        assert_int_equal(alarm.has_point, cases[i].has_point);
        assert_int_equal(alarm.is_dated, cases[i].is_dated);
    }
}

static void other_messages_are_no_sos(void **state)
{
    const char *const texts[] = { "",
                                  form,
                                  "alarm=lowBattery",
                                  "noalarm=sos",
                                  "alarm=sosa",
                                  "{'_type':'location','desc':'\\'alarm\\':\\'sos\\''}" };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(alarm_of(texts[i], texts[i], &(struct tracker_alarm){ 0 }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_fix),
        cmocka_unit_test(unknown_and_senseless_readings_leave_the_position),
        cmocka_unit_test(other_messages_hold_no_fix),
        cmocka_unit_test(a_document_that_is_cut_short_holds_no_fix),
        cmocka_unit_test(an_sos_is_heard_however_little_else_can_be_read),
        cmocka_unit_test(other_messages_are_no_sos),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
