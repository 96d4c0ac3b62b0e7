/* The times from each of some points to each of some others. */
#pragma once

#include "roads/search/search_space.h"

struct snaps {
    const struct snap *items;
    size_t count;
};

/* Fills a row of `weights` for each origin. NO_WAY means that there is no route. */
void road_table_fill(const struct road_metric *metric, struct snaps from, struct snaps to,
                     uint32_t *weights);
