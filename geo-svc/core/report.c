/* Judges fixes, and words the reply. */
#include "core/report.h"

#include "base/digits.h"
#include "base/timestamp.h"
#include "core/fix_reader.h"

enum {
    FUTURE_TRUSTED_MS = 10 * 1000,
    FUTURE_MAX_MS = 5 * 60 * 1000,
    AGE_MAX_MS = 7 * 24 * 3600 * 1000
};

static const char *const verdict_names[] = {
    [FIX_INVALID] = "invalid", [FIX_NULL_ISLAND] = "null_island",   [FIX_IN_FUTURE] = "in_future",
    [FIX_TOO_OLD] = "too_old", [FIX_OUT_OF_ORDER] = "out_of_order",
};

struct reading {
    struct fix_listener listener;
    struct report *report;
    int64_t now_ms;
    struct arena *arena;
    struct given_fix last;
};

static struct fix fix_from(const struct given_fix *given, int64_t now_ms)
{
    const double *values = given->values;
    return (struct fix){
        .at_ms = isnan(values[FIX_AT]) ? now_ms : llround(CLAMP(values[FIX_AT], 0, 1e18)),
        .arrived_ms = now_ms,
        .point = point_as_stored((struct point){ values[FIX_LAT], values[FIX_LON] }),
        .heading_deg = values[FIX_HEADING] >= 0 ? lround(values[FIX_HEADING]) % 360 : NO_HEADING,
        .accuracy_m =
            values[FIX_ACCURACY] > 0 ? lround(ceil(fmin(values[FIX_ACCURACY], UINT16_MAX))) : 0,
        .speed_cmps =
            values[FIX_SPEED] >= 0 ? lround(fmin(100 * values[FIX_SPEED], NO_SPEED)) : NO_SPEED,
    };
}

static enum fix_verdict fix_judge(const struct fix *fix)
{
    /* What a receiver says before it has found itself. */
    if (fix->point.lat == 0 && fix->point.lon == 0)
        return FIX_NULL_ISLAND;
    if (fix->at_ms > fix->arrived_ms + FUTURE_MAX_MS)
        return FIX_IN_FUTURE;
    return fix->at_ms < fix->arrived_ms - AGE_MAX_MS ? FIX_TOO_OLD : FIX_ACCEPTED;
}

bool fix_is_ahead(const struct fix *fix)
{
    return fix->at_ms > fix->arrived_ms + FUTURE_TRUSTED_MS;
}

/* As in redis/geo/prelude.lua, a date well ahead of the clock gives way to one that is not. */
static bool fix_outranks(const struct fix *fix, const struct fix *other)
{
    bool other_ahead = fix_is_ahead(other);
    return fix_is_ahead(fix) == other_ahead ? fix->at_ms >= other->at_ms : other_ahead;
}

static void reading_on_fix(const struct given_fix *given, void *context)
{
    struct reading *reading = context;
    struct report *report = reading->report;
    reading->last = *given;
    if (report->count++ >= REPORT_FIXES_MAX)
        return;
    struct fix fix = fix_from(given, reading->now_ms);
    enum fix_verdict verdict = given->wrong ? FIX_INVALID : fix_judge(&fix);
    report->verdicts[report->count - 1] = verdict;
    if (verdict != FIX_ACCEPTED)
        return;
    if (report->accepted++ == 0 || fix_outranks(&fix, &report->newest))
        report->newest = fix;
    if (reading->listener.is_backlog && !report->backlog)
        report->backlog = ARENA_NEW(reading->arena, struct fix, REPORT_FIXES_MAX);
    if (report->backlog)
        report->backlog[report->believed] = fix;
    report->believed++;
}

static json_t *fault_json(const char *field, const char *message)
{
    return json_pack("{s:s, s:s}", "field", field, "message", message);
}

static json_t *fix_faults(const struct given_fix *given)
{
    if (!given->is_object)
        return json_pack("[o]", fault_json("body", "must be a fix, or an array of them"));
    json_t *faults = json_array();
    for (enum fix_field field = 0; field < FIX_FIELDS; field++)
        if (given->wrong & 1U << field)
            json_array_append_new(
                faults, fault_json(fix_field_rules[field].name, fix_field_rules[field].demand));
    return faults;
}

struct report_refusal report_read(const char *text, size_t length, int64_t now_ms,
                                  struct arena *arena, struct report *report)
{
    *report = (struct report){ 0 };
    struct reading reading = { { reading_on_fix, &reading }, report, now_ms, arena };
    const char *malformed = fixes_read(text, length, &reading.listener, arena);
    json_t *faults = NULL;
    if (report->count > REPORT_FIXES_MAX)
        faults =
            json_keep(arena, json_pack("[o]", fault_json("body", "must hold at most 100 fixes")));
    else if (!reading.listener.is_backlog && reading.last.wrong)
        faults = json_keep(arena, fix_faults(&reading.last));
    return (struct report_refusal){ malformed, faults };
}

void report_of_fix(const struct given_fix *given, int64_t now_ms, struct report *report)
{
    *report = (struct report){ 0 };
    reading_on_fix(given, &(struct reading){ .report = report, .now_ms = now_ms });
}

void report_outranked(struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->verdicts[i] == FIX_ACCEPTED)
            report->verdicts[i] = FIX_OUT_OF_ORDER;
    report->accepted = 0;
}

/* Compact JSON holds no newline, so one can part the offers from the rest. */
const char *work_format(const json_t *offers, const json_t *trips, const json_t *stops,
                        struct arena *arena)
{
    if (json_array_size(offers) + json_array_size(trips) == 0)
        return "";
    g_autofree char *offers_text = json_text(offers);
    g_autofree char *trips_text = json_text(trips);
    g_autofree char *stops_text = json_array_size(stops) > 0 ? json_text(stops) : NULL;
    return arena_printf(arena, "%s\n%s%s%s", offers_text, trips_text,
                        stops_text ? ",\"stops\":" : "", stops_text ?: "");
}

bool work_has_trips(const char *work)
{
    const char *newline = work ? strchr(work, '\n') : NULL;
    return newline && !g_str_has_prefix(newline + 1, "[]");
}

/* trip-svc withdraws them too, but a moment later, and not at all while it is down. */
static void reply_append_open_offers(GString *reply, const char *text, size_t length,
                                     int64_t now_ms)
{
    json_auto_t *offers = length > strlen("[]") ? json_loadb(text, length, 0, NULL) : NULL;
    for (size_t i = json_array_size(offers); i-- > 0;) {
        int64_t expires_at_ms = 0;
        timestamp_parse(json_get_text(json_array_get(offers, i), "expires_at"), &expires_at_ms);
        if (expires_at_ms <= now_ms)
            json_array_remove(offers, i);
    }
    g_autofree char *open = offers ? json_text(offers) : NULL;
    g_string_append(reply, open ? open : "[]");
}

const char *report_reply(const struct report *report, const char *work, const json_t *extras,
                         int64_t now_ms, struct arena *arena)
{
    const char *newline = work ? strchr(work, '\n') : NULL;
    if (report->count == 1 && report->accepted == 1 && !newline && !extras)
        return "{\"accepted\":1,\"dropped\":[],\"offers\":[],\"trips\":[]}";

    GString *reply = g_string_sized_new(255);
    text_append_digits(g_string_append(reply, "{\"accepted\":"), report->accepted);
    g_string_append(reply, ",\"dropped\":[");
    for (size_t i = 0, dropped = 0; i < report->count; i++)
        if (report->verdicts[i] != FIX_ACCEPTED)
            g_string_append_printf(reply, "%s{\"index\":%zu,\"reason\":\"%s\"}",
                                   dropped++ ? "," : "", i, verdict_names[report->verdicts[i]]);
    g_string_append(reply, "],\"offers\":");
    reply_append_open_offers(reply, work, newline ? newline - work : 0, now_ms);
    g_string_append(g_string_append(reply, ",\"trips\":"), newline ? newline + 1 : "[]");
    g_autofree char *members = extras ? json_text(extras) : NULL;
    g_string_append(members ? g_string_append_c(reply, ',') : reply, members ? members + 1 : "}");
    return arena_own(arena, g_string_free(reply, false), g_free);
}
