/* Spans of time that drivers spent on trips, and how those of one driver overlap. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Starts zeroed. */
struct stints {
    GArray *items;
};

struct overlap {
    int64_t covered_ms; /* by any stint, summed over the drivers */
    size_t shared;      /* stints that overlap another */
};

void stints_add(struct stints *stints, const char *driver_id, int64_t from_ms, int64_t until_ms);
struct overlap stints_overlap(struct stints *stints);
