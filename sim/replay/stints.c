/* Sorts stints by driver and start, and sweeps through them. */
#include "replay/stints.h"

#include <stdbool.h>

struct stint {
    GQuark driver;
    int64_t from_ms, until_ms;
};

void stints_add(struct stints *stints, const char *driver_id, int64_t from_ms, int64_t until_ms)
{
    struct stint stint = { g_quark_from_string(driver_id), from_ms, until_ms };
    stints->items = stints->items ?: g_array_new(false, false, sizeof stint);
    g_array_append_val(stints->items, stint);
}

static int stint_compare(const void *first, const void *second)
{
    const struct stint *one = first, *other = second;
    if (one->driver != other->driver)
        return one->driver < other->driver ? -1 : 1;
    return (one->from_ms > other->from_ms) - (one->from_ms < other->from_ms);
}

struct overlap stints_overlap(struct stints *stints)
{
    struct overlap overlap = { 0 };
    if (!stints->items)
        return overlap;
    g_array_sort(stints->items, stint_compare);
    struct stint spell = { 0 }; /* a run of stints with no break */
    size_t in_spell = 0;
    for (size_t i = 0; i < stints->items->len; i++) {
        struct stint stint = g_array_index(stints->items, struct stint, i);
        if (stint.driver != spell.driver || stint.from_ms >= spell.until_ms) {
            spell = (struct stint){ stint.driver, stint.from_ms, stint.from_ms };
            in_spell = 0;
        }
        in_spell++;
        overlap.shared += (in_spell > 1) + (in_spell == 2);
        overlap.covered_ms += MAX(stint.until_ms - spell.until_ms, 0);
        spell.until_ms = MAX(spell.until_ms, stint.until_ms);
    }
    return overlap;
}
