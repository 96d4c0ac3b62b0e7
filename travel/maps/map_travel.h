/* Travel by the cities' maps: one route, a table, or any leg that a matching round asks for. Times
 * leave out the city's `travel_factor`. */
#pragma once

#include "travel/core/travel.h"
#include "travel/maps/city_maps.h"

/* A question about the way between two points. */
struct way_question {
    struct point from, to;
    int64_t at_ms;    /* when the drive begins */
    const char *city; /* whose map to try first, or NULL */
    bool wants_line;
    double slack_m; /* how far off the points may be: the way is the quickest that fits them */
};

struct way {
    struct leg leg;
    enum travel_source source;
    const char *polyline; /* if it was wanted */
};

/* Returns false if no map has both points near its streets, with a route between them. */
bool map_way_find(const struct city_maps *maps, const struct way_question *question,
                  struct arena *arena, struct way *way);

/* Fills those of the table's times that are NAN and whose two points are on one map. */
void map_table_fill(const struct city_maps *maps, int64_t at_ms, const struct travel_table *table);

/* A travel model that asks `otherwise` about legs that are on no map. It remembers each point's
 * searches, so a leg between two points that it has seen costs about a microsecond. */
struct map_travel {
    struct travel_model travel;
    struct travel_model *otherwise;
    size_t known_count; /* how many of its answers came from a map */

    const struct city_maps *maps;
    int64_t at_ms;
    GHashTable *sites;
    struct kept_leg *kept;
    struct arena *arena;
};

/* It lasts as long as the arena, which it goes on using. */
struct map_travel *map_travel_new(const struct city_maps *maps, int64_t at_ms,
                                  struct travel_model *otherwise, struct arena *arena);
