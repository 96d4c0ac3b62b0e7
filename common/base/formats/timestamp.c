/* Formats times with libc, and parses them with GLib. */
#include "base/formats/timestamp.h"

#include <glib.h>
#include <stdio.h>
#include <time.h>

struct timestamp timestamp_format(int64_t unix_ms)
{
    struct timestamp stamp;
    struct tm utc;
    gmtime_r(&(time_t){ unix_ms / 1000 }, &utc);
    size_t length = strftime(stamp.text, sizeof stamp.text, "%FT%T", &utc);
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ", (int)(unix_ms % 1000));
    return stamp;
}

bool timestamp_parse(const char *text, int64_t *unix_ms)
{
    /* RFC 3339 allows a small "t" and "z"; GLib does not. */
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(upper, NULL);
    if (!time)
        return false;
    *unix_ms = g_date_time_to_unix(time) * 1000 + (g_date_time_get_microsecond(time) + 500) / 1000;
    return true;
}
