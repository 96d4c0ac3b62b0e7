/* Packs and unpacks the fixes of trails, in the layout that api/domain/fix.h gives. */
#include "core/trails/trail.h"

#include "core/drivers/packing.h"

static void member_put(char *fix, size_t offset, int64_t value, size_t size)
{
    char *at = fix + offset;
    integer_put(&at, value, size);
}

static int64_t member_take(const char *fix, size_t offset, size_t size)
{
    const char *at = fix + offset;
    return integer_take(&at, size);
}

void trail_append(GByteArray *trail, const struct fix *fix)
{
    char bytes[TRAIL_FIX_SIZE];
    char *point = bytes + TRAIL_LAT_OFFSET;
    member_put(bytes, TRAIL_TIME_OFFSET, fix->at_ms, TIME_SIZE);
    point_put(&point, fix->point);
    member_put(bytes, TRAIL_ACCURACY_OFFSET, fix->accuracy_m, READING_SIZE);
    member_put(bytes, TRAIL_SPEED_OFFSET, fix->speed_cmps, READING_SIZE);
    g_byte_array_append(trail, (const guint8 *)bytes, sizeof bytes);
}

void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes)
{
    for (size_t start = 0; start + TRAIL_FIX_SIZE <= size; start += TRAIL_FIX_SIZE) {
        const char *packed = (const char *)bytes + start;
        const char *point = packed + TRAIL_LAT_OFFSET;
        struct fix fix = {
            .at_ms = member_take(packed, TRAIL_TIME_OFFSET, TIME_SIZE),
            .point = point_take(&point),
            .accuracy_m = member_take(packed, TRAIL_ACCURACY_OFFSET, READING_SIZE),
            .speed_cmps = member_take(packed, TRAIL_SPEED_OFFSET, READING_SIZE),
        };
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
