/* The simulator's graph as an install that has imported it would see it: through roads/, where a
 * car is only a point that must be snapped to a street. */
#pragma once

#include "simulate/road_map.h"
#include "travel/maps/map_travel.h"

/* The `node` of a place that is not a junction. */
enum { NO_NODE = -1 };

struct city_streets {
    struct travel_model travel;
    struct city_map map;
    const struct city_map *listed;
    struct city_maps maps;
    struct arena searches;
    struct map_travel *map_travel;
    /* The times that roads/ has given between junctions, in a row for each destination; or NULL. */
    float **junction_times_s;
    size_t junction_count;
    struct arena *arena;
};

/* It lasts as long as the arena. With `remembers`, searches are kept from round to round, which
 * gives the same answers much sooner, since the simulator's speeds never change. */
struct city_streets *city_streets_new(const struct road_map *map, bool remembers,
                                      struct arena *arena);

/* Call this between rounds. */
void city_streets_forget(struct city_streets *streets);
