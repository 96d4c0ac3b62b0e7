/* Merges the areas' results. Each area gives its own nearest, so the nearest of all are among them.
 */
#include "core/search/results.h"

static size_t found_count(struct bytes packed)
{
    size_t count = 0;
    for (struct found found; found_take(&packed, &found);)
        count++;
    return count;
}

void results_add(struct search_results *results, struct bytes packed, struct arena *arena)
{
    size_t added = found_count(packed), total = results->count + added, size = bytes_left(packed);
    if (added == 0)
        return;
    struct found *all = arena_alloc(arena, total * sizeof *all + size);
    const char *copy = memcpy(all + total, packed.at, size);
    packed = (struct bytes){ copy, copy + size };
    for (size_t i = 0; i < total; i++)
        if (i < results->count)
            all[i] = results->found[i];
        else
            found_take(&packed, &all[i]);
    *results = (struct search_results){ results->terms, all, total, results->count > 0 };
}

static int found_compare_ids_newest_first(const void *one, const void *other)
{
    const struct found *first = one, *second = other;
    int order = strcmp(first->id, second->id);
    if (order != 0)
        return order;
    struct fix fixes[2];
    fix_unpack(first->fix, &fixes[0]);
    fix_unpack(second->fix, &fixes[1]);
    return (fixes[0].at_ms < fixes[1].at_ms) - (fixes[0].at_ms > fixes[1].at_ms);
}

void results_merge(struct search_results *results)
{
    if (!results->is_mixed)
        return;
    struct found *found = results->found;
    qsort(found, results->count, sizeof *found, found_compare_ids_newest_first);
    size_t kept = 1;
    for (size_t i = 1; i < results->count; i++)
        if (strcmp(found[i].id, found[kept - 1].id) != 0)
            found[kept++] = found[i];
    qsort(found, kept, sizeof *found, found_compare);
    results->count = MIN(kept, (size_t)results->terms->limit);
    results->is_mixed = false;
}

double results_bound_m(const struct search_results *results)
{
    bool is_full = results->count == (size_t)results->terms->limit;
    return is_full ? results->found[results->count - 1].distance_m : results->terms->radius_m;
}
