/* Builds the reply as text. A driver's work is stored as JSON already, so it is mostly copied. */
#include "core/reports/reply.h"

#include "base/formats/digits.h"
#include "base/formats/timestamp.h"

static const char *const verdict_names[] = {
    [FIX_INVALID] = "invalid", [FIX_NULL_ISLAND] = "null_island",   [FIX_IN_FUTURE] = "in_future",
    [FIX_TOO_OLD] = "too_old", [FIX_OUT_OF_ORDER] = "out_of_order",
};

/* The text has three lines: the offers, the trips with the stops, and the time. Compact JSON has no
 * newline of its own. */
const char *work_format(const json_t *offers, const json_t *trips, const json_t *stops,
                        int64_t busy_since_ms, struct arena *arena)
{
    if (json_array_size(offers) + json_array_size(trips) == 0)
        return "";
    g_autofree char *offers_text = json_text(offers);
    g_autofree char *trips_text = json_text(trips);
    g_autofree char *stops_text = json_array_size(stops) > 0 ? json_text(stops) : NULL;
    return arena_printf(arena, "%s\n%s%s%s\n%" G_GINT64_FORMAT, offers_text, trips_text,
                        stops_text ? ",\"stops\":" : "", stops_text ?: "", busy_since_ms);
}

int64_t work_busy_since_ms(const char *work)
{
    const char *newline = work ? strchr(work, '\n') : NULL;
    if (!newline || g_str_has_prefix(newline + 1, "[]"))
        return INT64_MAX;
    return g_ascii_strtoll(strrchr(newline, '\n') + 1, NULL, 10);
}

/* Expired offers are left out here. trip-svc withdraws them too, but a moment later, and not at all
 * while it is down. */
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
    const char *trips = newline ? newline + 1 : "[]";
    g_string_append_len(g_string_append(reply, ",\"trips\":"), trips, (gssize)strcspn(trips, "\n"));
    g_autofree char *members = extras ? json_text(extras) : NULL;
    g_string_append(members ? g_string_append_c(reply, ',') : reply, members ? members + 1 : "}");
    return arena_own(arena, g_string_free(reply, false), g_free);
}

/* The reply's first array is that of the dropped fixes, and has no other within it. */
const char *reply_work(const char *reply)
{
    return strchr(reply, ']');
}

bool reply_has_drops(const char *reply)
{
    return reply_work(reply)[-1] != '[';
}
