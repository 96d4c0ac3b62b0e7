/* A city's demand map: drivers and requests by geohash cell, and the surge that follows from
 * them. */
#pragma once

#include "base/geohash.h"
#include "core/demand/snapshot.h"

struct demand_cell {
    struct geohash cell;
    int64_t drivers, requests; /* drivers idle now, and requests within the window */
    /* The surge before rounding. It starts as the last outlook's, and is updated. */
    double pressure;
    double surge;

    int64_t fresh_requests, arrivals; /* in the last, and the next, quarter of the window */
};

/* Returns an empty table of struct demand_cell, keyed by the cell's bits. */
GHashTable *demand_map_new(void);

/* Returns the cell, and adds it if it is new. */
struct demand_cell *demand_map_cell(GHashTable *map, struct geohash cell);

/* Counts the snapshot's pickups and arrivals into the map, and moves each cell's surge one step
 * towards what they call for. Drops the cells that are left with nothing to show. */
void demand_map_update_surge(GHashTable *map, const struct demand_snapshot *snapshot,
                             double surge_max);
