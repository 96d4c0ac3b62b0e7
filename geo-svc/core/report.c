/* Reads and judges fixes, and words the reply. */
#include "core/report.h"

#include "api/schema.h"
#include "base/timestamp.h"

enum {
    FUTURE_TRUSTED_MS = 10 * 1000,
    FUTURE_MAX_MS = 5 * 60 * 1000,
    AGE_MAX_MS = 7 * 24 * 3600 * 1000
};

static const char *const verdict_names[] = {
    [FIX_INVALID] = "invalid", [FIX_NULL_ISLAND] = "null_island",   [FIX_IN_FUTURE] = "in_future",
    [FIX_TOO_OLD] = "too_old", [FIX_OUT_OF_ORDER] = "out_of_order",
};

struct fix_input {
    double lat, lon;
    json_t *at;
    double accuracy_m, speed_mps, heading_deg;
};

/* Phones say "unknown" with a negative number. */
#define READING(member) \
    FIELD(struct fix_input, member, .optional = true, .fallback = -1, .min = -1e9, .max = 1e9)

static const struct field fix_fields[] = {
    FIELD(struct fix_input, lat, .min = -90, .max = 90),
    FIELD(struct fix_input, lon, .min = -180, .max = 180),
    FIELD(struct fix_input, at, .optional = true),
    READING(accuracy_m),
    READING(speed_mps),
    READING(heading_deg),
};
static const struct schema fix_schema = SCHEMA(struct fix_input, fix_fields);

/* As milliseconds 1e11 is in 1973, and as seconds it is in 5138. */
static bool time_read(const json_t *at, int64_t *at_ms)
{
    if (json_is_string(at))
        return timestamp_parse(json_string_value(at), at_ms);
    double number = json_number_value(at);
    *at_ms = llround(CLAMP(number < 1e11 ? number * 1000 : number, 0, 1e18));
    return json_is_number(at);
}

static json_t *faults_add(json_t *faults, const char *field, const char *message,
                          struct arena *arena)
{
    faults = faults ? faults : json_keep(arena, json_array());
    json_array_append_new(faults, json_pack("{s:s, s:s}", "field", field, "message", message));
    return faults;
}

static json_t *fix_read(json_t *object, int64_t now_ms, struct arena *arena, struct fix *fix)
{
    struct fix_input input = { 0 };
    json_t *faults = schema_read(&fix_schema, object, SCHEMA_LENIENT, arena, &input);
    *fix = (struct fix){
        .at_ms = now_ms,
        .arrived_ms = now_ms,
        .point = point_as_stored((struct point){ input.lat, input.lon }),
        .heading_deg = input.heading_deg < 0 ? NO_HEADING : lround(input.heading_deg) % 360,
    };
    if (input.at && !time_read(input.at, &fix->at_ms))
        return faults_add(
            faults, "at",
            "must be an RFC 3339 time with an offset, or Unix seconds or milliseconds", arena);
    return faults;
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

/* As in redis/prelude.lua, a date well ahead of the clock gives way to one that is not. */
static bool fix_outranks(const struct fix *fix, const struct fix *other)
{
    bool ahead = fix->at_ms > fix->arrived_ms + FUTURE_TRUSTED_MS;
    bool other_ahead = other->at_ms > other->arrived_ms + FUTURE_TRUSTED_MS;
    return ahead == other_ahead ? fix->at_ms >= other->at_ms : other_ahead;
}

json_t *report_read(json_t *body, int64_t now_ms, struct arena *arena, struct report *report)
{
    bool backlog = json_is_array(body);
    *report = (struct report){ .count = backlog ? json_array_size(body) : 1 };
    if (report->count > REPORT_FIXES_MAX)
        return faults_add(NULL, "body", "must hold at most 100 fixes", arena);

    for (size_t i = 0; i < report->count; i++) {
        struct fix fix;
        json_t *faults = fix_read(backlog ? json_array_get(body, i) : body, now_ms, arena, &fix);
        if (faults && !backlog)
            return faults;
        report->verdicts[i] = faults ? FIX_INVALID : fix_judge(&fix);
        if (report->verdicts[i] != FIX_ACCEPTED)
            continue;
        if (report->accepted++ == 0 || fix_outranks(&fix, &report->newest))
            report->newest = fix;
    }
    return NULL;
}

void report_outranked(struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->verdicts[i] == FIX_ACCEPTED)
            report->verdicts[i] = FIX_OUT_OF_ORDER;
    report->accepted = 0;
}

/* Compact JSON holds no newline, so one can part the offers from the trips. */
const char *work_format(const json_t *offers, const json_t *trips, struct arena *arena)
{
    if (json_array_size(offers) + json_array_size(trips) == 0)
        return "";
    g_autofree char *offers_text = json_text(offers);
    g_autofree char *trips_text = json_text(trips);
    return arena_printf(arena, "%s\n%s", offers_text, trips_text);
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

const char *report_reply(const struct report *report, const char *work, int64_t now_ms,
                         struct arena *arena)
{
    const char *newline = work ? strchr(work, '\n') : NULL;
    if (report->count == 1 && report->accepted == 1 && !newline)
        return "{\"accepted\":1,\"dropped\":[],\"offers\":[],\"trips\":[]}";

    GString *reply = g_string_sized_new(255);
    g_string_printf(reply, "{\"accepted\":%zu,\"dropped\":[", report->accepted);
    for (size_t i = 0, dropped = 0; i < report->count; i++)
        if (report->verdicts[i] != FIX_ACCEPTED)
            g_string_append_printf(reply, "%s{\"index\":%zu,\"reason\":\"%s\"}",
                                   dropped++ ? "," : "", i, verdict_names[report->verdicts[i]]);
    g_string_append(reply, "],\"offers\":");
    reply_append_open_offers(reply, work, newline ? newline - work : 0, now_ms);
    g_string_append_printf(reply, ",\"trips\":%s}", newline ? newline + 1 : "[]");
    return arena_own(arena, g_string_free(reply, false), g_free);
}
