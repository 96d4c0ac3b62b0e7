/* The layer of addresses while it is being made, and the steps that make it, in their order. */
#pragma once

#include "base/arena.h"
#include "map-import/osm/extract.h"
#include "roads/layers/addresses.h"

/* A house, a point along a road, or a named place. Its texts last as long as the draft. */
struct spot {
    struct map_point at;
    const char *const *tags;
    const char *street;    /* NULL until one is known */
    const char *number;    /* NULL on a road */
    struct map_point door; /* a house's */
};

struct draft {
    const struct extract *extract;
    struct arena arena;

    /* Arrays of struct spot. */
    GArray *road_spots, *house_spots, *place_spots;
    size_t without_street, unreadable; /* house numbers that were skipped */

    /* The layer's own arrays. */
    GArray *texts, *sites, *houses, *road_points;
    GHashTable *text_offsets;
};

static inline struct spot *spot_at(const GArray *spots, size_t index)
{
    return &g_array_index(spots, struct spot, index);
}

static inline struct address_site *draft_site(const struct draft *draft, size_t index)
{
    return &g_array_index(draft->sites, struct address_site, index);
}

static inline struct map_point point_between(struct map_point from, struct map_point to,
                                             double share)
{
    return (struct map_point){ (int32_t)lrint(from.lat + share * ((double)to.lat - from.lat)),
                               (int32_t)lrint(from.lon + share * ((double)to.lon - from.lon)) };
}

/* Returns the text's offset in the layer. NULL counts as the empty text. */
uint32_t draft_text(struct draft *draft, const char *text);

/* Fills the arrays of spots from the extract. */
void spots_gather(struct draft *draft);

/* Gives each house its door, and moves each place to its own. */
void doors_find(struct draft *draft);

/* Gives the nearest road's name to each house and place that names no street. */
void surroundings_add_streets(struct draft *draft);

/* Makes the streets, with their houses and road points. */
void streets_make(struct draft *draft);

/* Gives each site its locality, and moves each airport to its terminal. */
void surroundings_add_localities(struct draft *draft);
void surroundings_move_airports(struct draft *draft);
