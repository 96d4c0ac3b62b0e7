/* Phone trackers' messages, given as "QUERY\nBODY": only believable fixes are accepted, and a form
 * means the same in the query as in the body. */
#include "core/reports/report.h"
#include "core/reports/tracker_message.h"
#include "plausible.h"

static struct report report_of(const char *query, const char *body, size_t length)
{
    struct given_fix given;
    struct report report = { 0 };
    if (tracker_message_read(query, body, length, &given))
        report_of_fix(&given, FUZZ_NOW_MS, &(struct phone_clock){ 0 }, &report);
    if (report.accepted)
        check_is_plausible(&report.newest);
    struct tracker_alarm alarm;
    if (tracker_alarm_read(query, body, length, &alarm) && alarm.has_point)
        ASSERT(fabs(alarm.point.lat) <= 90 && fabs(alarm.point.lon) <= 180);
    return report;
}

static void check_form_may_move(const char *form)
{
    g_autofree char *body = g_strconcat("&", form, NULL);
    struct report one = report_of(form, "", 0), other = report_of("", body, strlen(body));
    ASSERT(one.accepted == other.accepted && one.newest.at_ms == other.newest.at_ms);
    ASSERT(one.newest.point.lat == other.newest.point.lat);
    ASSERT(one.newest.point.lon == other.newest.point.lon);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes, *newline = memchr(text, '\n', size);
    size_t query_length = newline ? (size_t)(newline - text) : size;
    g_autofree char *query = g_strndup(text, query_length);
    report_of(query, newline ? newline + 1 : "", newline ? size - query_length - 1 : 0);
    check_form_may_move(query);
    return 0;
}
