/* Lists of numbers, one for each key from 0, packed into one array: the usual way to store a graph.
 * It is built from pairs that come in any order, and each list keeps the order of its pairs. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct pair {
    uint32_t key, item;
};

/* A key's items are from items[first[key]] up to items[first[key + 1]]. */
struct grouping {
    uint32_t *first, *items;
};

static inline GArray *pairs_new(void)
{
    return g_array_new(false, false, sizeof(struct pair));
}

static inline void pairs_add(GArray *pairs, uint32_t key, uint32_t item)
{
    g_array_append_vals(pairs, &(struct pair){ key, item }, 1);
}

/* Takes over the pairs. */
struct grouping grouping_new(GArray *pairs, size_t key_count);
void grouping_clear(struct grouping *grouping);

#define auto_grouping __attribute__((cleanup(grouping_clear))) struct grouping

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_IN_GROUP(at, grouping, key)                                          \
    for (const uint32_t *at = (grouping)->items + (grouping)->first[key],             \
                        *at##_end = (grouping)->items + (grouping)->first[(key) + 1]; \
         (at) < at##_end; (at)++)
/* NOLINTEND(bugprone-macro-parentheses) */
