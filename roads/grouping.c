/* Groups pairs by a counting sort. */
#include "roads/grouping.h"

struct grouping grouping_new(GArray *pairs, size_t key_count)
{
    const struct pair *all = (const struct pair *)pairs->data;
    struct grouping grouping = { g_new0(uint32_t, key_count + 2), g_new(uint32_t, pairs->len + 1) };
    for (size_t i = 0; i < pairs->len; i++)
        grouping.first[all[i].key + 2]++;
    for (size_t key = 2; key < key_count + 2; key++)
        grouping.first[key] += grouping.first[key - 1];
    for (size_t i = 0; i < pairs->len; i++)
        grouping.items[grouping.first[all[i].key + 1]++] = all[i].item;
    g_array_unref(pairs);
    return grouping;
}

void grouping_clear(struct grouping *grouping)
{
    g_clear_pointer(&grouping->first, g_free);
    g_clear_pointer(&grouping->items, g_free);
}
