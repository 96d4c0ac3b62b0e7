/* A city's map of supply and demand, and the surge that follows from it. No I/O, no clock. */
#pragma once

#include "base/geohash.h"
#include "core/demand/spread.h"

struct map_cell {
    struct geohash cell;
    int64_t drivers, requests; /* idle now, and within the window */
    double pressure; /* the surge before rounding: the last outlook's, and then this one's */
    double surge;

    int64_t fresh_requests, arrivals; /* within a quarter of the window */
};

/* Of struct map_cell. */
GHashTable *map_new(void);

/* Adds the cell if it is new. */
struct map_cell *map_cell(GHashTable *map, struct geohash cell);

/* Counts the survey's pickups and arrivals into the map, and moves each cell's surge a step towards
 * what they call for. Drops the cells that are left with nothing to show. */
void map_weigh(GHashTable *map, const struct survey *survey, double surge_max);
