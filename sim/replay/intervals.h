/* The intervals that drivers spent on trips, and how those of one driver overlap. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A zeroed one is empty. */
struct intervals {
    GArray *items;
};

struct overlap {
    int64_t covered_ms; /* the time covered by any interval, summed over the drivers */
    size_t shared;      /* how many intervals overlap another */
};

void intervals_add(struct intervals *intervals, const char *driver_id, int64_t from_ms,
                   int64_t until_ms);
struct overlap intervals_overlap(struct intervals *intervals);
