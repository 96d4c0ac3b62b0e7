/* Finds addresses in one map: by what a person has typed, or by a position. An index never changes
 * once it is open, so any thread may read it. */
#pragma once

#include "base/arena.h"
#include "roads/map_point.h"

enum { ADDRESS_QUERY_BYTES_MAX = 256, ADDRESS_RESULTS_MAX = 20, ADDRESS_NEARBY_M = 250 };

struct address {
    const char *label;
    struct map_point at;
    bool is_number_missing; /* it is a street, which lacks the house number that was typed */
};

/* They are in the arena that the search was given. */
struct addresses {
    struct address *items;
    size_t count;
};

struct address_search {
    const char *text;
    struct map_point near;
    bool is_near_a_guess; /* it is only the city's middle, so distance counts for less */
    size_t limit;         /* from 1 to ADDRESS_RESULTS_MAX */
};

/* Builds the index of a layer of addresses, and keeps a reference to the layer. */
struct address_index *address_index_open(GBytes *layer);
void address_index_close(struct address_index *index);

/* Returns the best match first. */
struct addresses addresses_search(const struct address_index *index,
                                  const struct address_search *search, struct arena *arena);

/* Returns the houses within ADDRESS_NEARBY_M, and the streets where they have no house, nearest
 * first. A position that a search gives has its own house or place before those. */
struct addresses addresses_nearby(const struct address_index *index, struct map_point at,
                                  size_t limit, struct arena *arena);
