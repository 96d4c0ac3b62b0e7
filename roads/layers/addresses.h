/* The layer of addresses, as it is stored. It holds only what the map says. Whatever serves to
 * search it is built when the layer is opened, so search can improve without a new import.
 *
 * A text is an offset into the array of texts, each of which ends with a zero byte. Equal texts
 * have equal offsets, and the empty text is at 0. A list is one text with an item on each line. */
#pragma once

#include "roads/map_point.h"

enum address_array {
    ADDRESS_TEXTS,       /* char */
    ADDRESS_SITES,       /* struct address_site: the streets, and then the named places */
    ADDRESS_HOUSES,      /* struct address_house, in order of street */
    ADDRESS_ROAD_POINTS, /* struct address_road_point, in order of street */
    ADDRESS_ARRAY_COUNT
};

enum { ADDRESS_ROAD_POINT_SPACING_M = 30 };

enum {
    /* The site has an article in an encyclopedia, so many people will look for it. */
    ADDRESS_SITE_IS_NOTABLE = 1,
    /* This tells an airport that has airlines from an airstrip or a heliport. */
    ADDRESS_SITE_HAS_IATA_CODE = 2,
};

/* Something with a name. Whatever houses are numbered by counts as a street, even a hamlet. */
struct address_site {
    struct map_point at;
    uint32_t names;          /* a list, which begins with the name to show */
    uint32_t category;       /* a place's main tag, such as "shop=bakery"; empty for a street */
    uint32_t street, number; /* the texts of a place's own address, either of which may be empty */
    uint32_t locality;       /* the name of the suburb or village */
    uint32_t regions;        /* a list of the towns, states and postcodes that its addresses give */
    uint32_t flags;
};

struct address_house {
    struct map_point at;
    uint32_t street;       /* an index into the sites */
    uint32_t number;       /* a text */
    struct map_point door; /* `at`, or a point by its street if a drive would begin on another */
};

/* One of the points that mark a street's course. */
struct address_road_point {
    struct map_point at;
    uint32_t street;
};
