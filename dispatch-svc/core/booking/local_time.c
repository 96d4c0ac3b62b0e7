/* Resolves a local time by trying the UTC offsets that hold a day before it and a day after it.
 * That shows whether a change of the clocks skips it or repeats it. */
#include "core/booking/local_time.h"

#include "base/formats/time_zone.h"
#include "base/formats/timestamp.h"

enum { DAY_S = 86400 };

/* Returns a copy of the time, for g_free(), with ":00" added if it has no seconds. */
static char *text_with_seconds(const char *text)
{
    size_t minute_end = strlen("2000-01-01T00:00");
    if (strlen(text) < minute_end || text[minute_end - 3] != ':' || text[minute_end] == ':')
        return g_strdup(text);
    return g_strdup_printf("%.*s:00%s", (int)minute_end, text, text + minute_end);
}

const char *local_time_read(const char *given, GTimeZone *zone, int64_t *unix_ms)
{
    g_autofree char *text = text_with_seconds(given);
    if (timestamp_parse(text, unix_ms))
        return NULL;
    g_autofree char *as_utc = g_strconcat(text, "Z", NULL);
    int64_t wall_ms = 0;
    if (!timestamp_parse(as_utc, &wall_ms))
        return "must be like 2030-06-01T08:30 on the city's clock, or RFC 3339 with an offset";

    int64_t wall_s = wall_ms / 1000;
    int64_t before_s = time_zone_offset_s(zone, wall_s - DAY_S);
    int64_t after_s = time_zone_offset_s(zone, wall_s + DAY_S);
    bool before_fits = time_zone_offset_s(zone, wall_s - before_s) == before_s;
    bool after_fits = time_zone_offset_s(zone, wall_s - after_s) == after_s;
    if (!before_fits && !after_fits)
        return "is skipped when the city's clocks go forward";
    if (before_fits && after_fits && before_s != after_s)
        return "comes twice when the city's clocks go back, and so needs an offset";
    *unix_ms = wall_ms - 1000 * (before_fits ? before_s : after_s);
    return NULL;
}

char *local_time_format(int64_t unix_ms, GTimeZone *zone)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(unix_ms / 1000);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    return g_date_time_format(local, "%FT%T%:z");
}
