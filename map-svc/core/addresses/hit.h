/* Something that a query may have meant. */
#pragma once

#include "core/addresses/query.h"

struct hit {
    enum { HIT_SITE, HIT_HOUSE, HIT_CROSSING } kind;
    uint32_t site;
    uint32_t other; /* the house, or the street that crosses */
    struct map_point at;
    float cost;
    long lacking_number; /* the house number that was asked of a street which lacks it, or 0 */
    term_set terms;      /* those that the site's name explains */
};

/* Adds to `hits` the corners where two of the candidates meet, if the query names both. */
void crossings_find(const struct query *query, const uint32_t *candidates, size_t count,
                    GArray *hits);

/* Returns up to `limit` of the hits, the best first, with no two for the same thing. */
struct addresses hits_choose(const struct address_index *index, const GArray *hits, size_t limit,
                             struct arena *arena);
