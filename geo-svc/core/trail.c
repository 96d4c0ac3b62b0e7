/* A stored fix is its time 6, latitude 4, longitude 4, accuracy 2 and speed 2. Databases hold this
 * layout, so it may never change. */
#include "core/trail.h"

#include "core/packing.h"

void trail_append(GByteArray *trail, const struct fix *fix)
{
    char bytes[TRAIL_FIX_SIZE];
    char *at = bytes;
    integer_put(&at, fix->at_ms, TIME_SIZE);
    point_put(&at, fix->point);
    integer_put(&at, fix->accuracy_m, 2);
    integer_put(&at, fix->speed_cmps, 2);
    g_byte_array_append(trail, (const guint8 *)bytes, sizeof bytes);
}

void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes)
{
    for (const char *at = (const char *)bytes; size >= TRAIL_FIX_SIZE; size -= TRAIL_FIX_SIZE) {
        struct fix fix = { integer_take(&at, TIME_SIZE) };
        fix.point = point_take(&at);
        fix.accuracy_m = integer_take(&at, 2);
        fix.speed_cmps = integer_take(&at, 2);
        if (fix.at_ms >= from_ms && fix.at_ms <= to_ms)
            g_array_append_val(fixes, fix);
    }
}

char *spans_format(const struct span *spans, size_t count)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " ", spans[i].from_ms,
                               spans[i].to_ms);
    return g_string_free(text, false);
}

size_t spans_parse(const char *text, struct span spans[static ENDED_SPANS_MAX])
{
    size_t count = 0;
    for (char *rest = (char *)text; rest && count < ENDED_SPANS_MAX; count++) {
        spans[count].from_ms = g_ascii_strtoll(rest, &rest, 10);
        spans[count].to_ms = g_ascii_strtoll(rest, &rest, 10);
        if (!spans[count].to_ms)
            break;
    }
    return count;
}
