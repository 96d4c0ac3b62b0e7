/* Many exports mark local times as UTC, and some give UTC with no mark. Demand tells which a file
 * has, since every city has a lull before dawn. */
#include "map/trip_times.h"

#include <stdio.h>

#include "base/formats/time_zone.h"

enum { HOUR_S = 3600, LULL_FROM_HOUR = 3, LULL_UNTIL_HOUR = 6, LULL_TRIPS_MIN = 30 };

/* Times that go in steps of this or more say too little of how long a trip took. */
enum { ROUNDED_S = 5 * 60, ROUNDED_TRIPS_MIN = 20 };

static int64_t trip_city_s(const struct trip_file *file, size_t index, GTimeZone *zone)
{
    int64_t unix_s = trip_file_at(file, index)->pickup_s - file->offset_s;
    return unix_s + time_zone_offset_s(zone, unix_s);
}

static bool time_is_in_lull(int64_t clock_s)
{
    int64_t hour = clock_s / HOUR_S % 24;
    return hour >= LULL_FROM_HOUR && hour < LULL_UNTIL_HOUR;
}

/* Both readings must have trips in the lull, or the file may only cover some other hours. */
static enum offset_use offsets_judge(const struct trip_file *file, GTimeZone *zone)
{
    size_t applied = 0, ignored = 0;
    for (size_t i = 0; i < file->trips->len; i++) {
        applied += time_is_in_lull(trip_city_s(file, i, zone));
        ignored += time_is_in_lull(trip_file_at(file, i)->pickup_s);
    }
    if (MIN(applied, ignored) < LULL_TRIPS_MIN || MAX(applied, ignored) < 2 * MIN(applied, ignored))
        return OFFSETS_UNKNOWN;
    return applied < ignored ? OFFSETS_APPLY : OFFSETS_IGNORE;
}

/* If one trip's offset is the city's own, the file knows its zone. Others differ by summer time. */
static bool offset_is_citys(const struct trip_file *file, GTimeZone *zone)
{
    for (size_t i = 0; i < file->trips->len; i++)
        if (trip_city_s(file, i, zone) == trip_file_at(file, i)->pickup_s)
            return true;
    return false;
}

static int64_t greatest_common_divisor(int64_t one, int64_t other)
{
    return other ? greatest_common_divisor(other, one % other) : one;
}

static bool times_are_rounded(const struct trip_file *file)
{
    int64_t step_s = 0;
    for (size_t i = 0; i < file->trips->len; i++)
        step_s = greatest_common_divisor(step_s, trip_file_at(file, i)->duration_s);
    return step_s >= ROUNDED_S && file->trips->len >= ROUNDED_TRIPS_MIN;
}

/* Says what it chose, where that was by demand alone. */
static enum offset_use offsets_choose(const struct trip_file *file, GTimeZone *zone)
{
    if (file->names_offset && offset_is_citys(file, zone))
        return OFFSETS_APPLY;
    enum offset_use use = offsets_judge(file, zone);
    if (!file->names_offset)
        return use == OFFSETS_APPLY ? OFFSETS_UNKNOWN : OFFSETS_IGNORE;
    if (use == OFFSETS_APPLY)
        puts("The times are converted to the city's clock, by their offsets.");
    if (use == OFFSETS_IGNORE)
        puts("The times are taken as the city's own, since their offsets would put busy hours "
             "before dawn. --offsets apply overrules that.");
    return use;
}

const char *trip_times_prepare(struct trip_file *file, GTimeZone *zone, enum offset_use use)
{
    if (times_are_rounded(file))
        return "has times that are rounded to 5 minutes or more, which is too coarse to learn from";
    if (file->skipped[SKIP_NO_DURATION] + file->skipped[SKIP_TOO_LONG] > file->trips->len)
        return "has mostly trips that take no time or over 3 hours; check its drop-off times";
    if (file->trips->len == 0)
        return NULL;
    use = use ?: offsets_choose(file, zone);
    if (use == OFFSETS_UNKNOWN && !file->names_offset)
        return "has its busy hours before dawn, as if its times were in UTC. Give --offsets apply "
               "if they are, or --offsets ignore if they are on the city's clock";
    if (use == OFFSETS_UNKNOWN)
        return "has times with an offset that is not the city's. Give --offsets apply if it is "
               "true, or --offsets ignore if the times are really on the city's clock";
    for (size_t i = 0; i < file->trips->len && use == OFFSETS_APPLY; i++)
        g_array_index(file->trips, struct trip_record, i).pickup_s = trip_city_s(file, i, zone);
    return NULL;
}
