/* What one search has found in all the areas within its reach. */
#pragma once

#include "base/arena.h"
#include "core/drivers/wire.h"

/* When zeroed but for its terms, it is empty and ready. */
struct search_results {
    const struct search_terms *terms;
    struct found *found;
    size_t count;
    bool is_mixed; /* more than one area has added to it since it was last merged */
};

/* Adds one area's packed results, and keeps a copy of them in the arena. */
void results_add(struct search_results *results, struct bytes packed, struct arena *arena);

/* Leaves the nearest drivers, up to the limit and nearest first. A driver who is crossing a border
 * may have been found in two areas, and is kept only at the newer fix. */
void results_merge(struct search_results *results);

/* Returns the distance beyond which no further driver could get into merged results. */
double results_bound_m(const struct search_results *results);
