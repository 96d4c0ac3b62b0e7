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

void span_pack(struct span span, char bytes[static SPAN_SIZE])
{
    integer_put(&bytes, span.from_ms, TIME_SIZE);
    integer_put(&bytes, span.to_ms, TIME_SIZE);
}

size_t spans_unpack(const char *bytes, size_t size, struct span spans[static ENDED_SPANS_MAX])
{
    size_t count = size % SPAN_SIZE ? 0 : MIN(size / SPAN_SIZE, ENDED_SPANS_MAX);
    for (size_t i = 0; i < count; i++) {
        spans[i].from_ms = integer_take(&bytes, TIME_SIZE);
        spans[i].to_ms = integer_take(&bytes, TIME_SIZE);
    }
    return count;
}
