/* Sorts the intervals by driver and start, and merges those that overlap in one sweep. */
#include "replay/intervals.h"

#include <stdbool.h>

struct interval {
    GQuark driver;
    int64_t from_ms, until_ms;
};

void intervals_add(struct intervals *intervals, const char *driver_id, int64_t from_ms,
                   int64_t until_ms)
{
    struct interval interval = { g_quark_from_string(driver_id), from_ms, until_ms };
    intervals->items = intervals->items ?: g_array_new(false, false, sizeof interval);
    g_array_append_val(intervals->items, interval);
}

static int interval_compare(const void *first, const void *second)
{
    const struct interval *one = first, *other = second;
    if (one->driver != other->driver)
        return one->driver < other->driver ? -1 : 1;
    return (one->from_ms > other->from_ms) - (one->from_ms < other->from_ms);
}

struct overlap intervals_overlap(struct intervals *intervals)
{
    struct overlap overlap = { 0 };
    if (!intervals->items)
        return overlap;
    g_array_sort(intervals->items, interval_compare);
    struct interval merged = { 0 }; /* the current run of overlapping intervals */
    size_t merged_count = 0;
    for (size_t i = 0; i < intervals->items->len; i++) {
        struct interval interval = g_array_index(intervals->items, struct interval, i);
        if (interval.driver != merged.driver || interval.from_ms >= merged.until_ms) {
            merged = (struct interval){ interval.driver, interval.from_ms, interval.from_ms };
            merged_count = 0;
        }
        merged_count++;
        overlap.shared += (merged_count > 1) + (merged_count == 2);
        overlap.covered_ms += MAX(interval.until_ms - merged.until_ms, 0);
        merged.until_ms = MAX(merged.until_ms, interval.until_ms);
    }
    return overlap;
}
