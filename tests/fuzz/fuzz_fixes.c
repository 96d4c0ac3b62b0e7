/* Location reports: the streaming reader agrees with jansson's tree, only believable fixes are
 * accepted, and the reply is JSON that accounts for every one. */
#include "core/reports/reply.h"
#include "plausible.h"

static void check_point_is_given(const struct fix *fix, const json_t *given)
{
    struct point point = point_as_stored(
        (struct point){ json_get_number(given, "lat"), json_get_number(given, "lon") });
    ASSERT(fix->point.lat == point.lat && fix->point.lon == point.lon);
}

static void check_against_tree(const struct report *report, const json_t *tree)
{
    ASSERT(report->count == (json_is_array(tree) ? json_array_size(tree) : 1));
    if (!json_is_array(tree) && report->accepted)
        check_point_is_given(&report->newest, tree);
    for (size_t i = 0, believed = 0; i < json_array_size(tree); i++)
        if (report->verdicts[i] == FIX_ACCEPTED)
            check_point_is_given(&report->backlog[believed++], json_array_get(tree, i));
}

static void check_report(const struct report *report, struct arena *arena)
{
    if (report->accepted)
        check_is_plausible(&report->newest);
    for (size_t i = 0; report->backlog && i < report->believed; i++)
        check_is_plausible(&report->backlog[i]);
    const char *text = report_reply(report, NULL, NULL, FUZZ_NOW_MS, arena);
    json_auto_t *reply = json_loads(text, 0, NULL);
    size_t dropped = json_array_size(json_object_get(reply, "dropped"));
    ASSERT(reply && json_get_integer(reply, "accepted") + dropped == report->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    auto_arena arena = { 0 };
    struct report report;
    const char *text = (const char *)bytes;
    struct report_refusal refusal =
        report_read(text, size, FUZZ_NOW_MS, &(struct phone_clock){ 0 }, &arena, &report);
    g_autofree char *fault = NULL;
    json_auto_t *tree = json_parse(text, size, &fault);
    /* jansson overlooks a NUL that follows a number. */
    ASSERT(!tree || !refusal.malformed || memchr(text, 0, size));
    if (refusal.malformed || refusal.faults)
        return 0;
    check_report(&report, &arena);
    if (tree)
        check_against_tree(&report, tree);
    return 0;
}
