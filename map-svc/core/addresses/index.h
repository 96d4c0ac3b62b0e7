/* The inside of an index. Words lead only to sites, which are the streets and the named places.
 * Houses are far more, so they are looked up by number, within the streets that match. */
#pragma once

#include "base/kd_tree.h"
#include "core/addresses/addresses.h"
#include "core/addresses/dictionary.h"
#include "roads/layers/addresses.h"

/* The longest name that is told apart from others, in words. */
enum { SPELLING_WORDS_MAX = 32 };

/* One of a site's names. */
struct spelling {
    uint32_t site;
    struct range words; /* a phrase */
    float weight;       /* of all its words */
    bool is_alternative;
};

/* What the index adds to each struct address_site. */
struct site_entry {
    struct range street, number, category, locality, regions; /* phrases */
    struct range numbers, road_points;                        /* a street's */
    float radius_m;                                           /* how far a street reaches */
    float cost;                                               /* how unlikely it is to be wanted */
    bool has_namesake;
    bool is_named_after_town; /* such as the road to a village, or its bus stop */
};

struct word_entry {
    float weight; /* how much it tells one name from another */
    bool is_filler;
    bool is_generic; /* a filler, or a word like "street" or "west" */
    bool is_region;  /* it is part of the name of a town or a state, or of a postcode */
};

/* One way to type a house's number. An alias is such as "34" for the house "32-36". */
struct number_entry {
    uint32_t key;
    uint32_t house : 31, is_alias : 1;
};

struct address_index {
    struct arena arena;

    /* The layer's arrays. */
    const char *texts;
    const struct address_site *sites;
    const struct address_house *houses;
    const struct address_road_point *road_points;
    size_t site_count, house_count, road_point_count;

    struct dictionary words;
    struct word_entry *word_entries;
    uint32_t *phrase_words; /* a phrase is a range of this array, which holds numbers of words */
    GArray *synonyms;       /* of phrases */
    struct site_entry *site_entries;
    struct spelling *spellings;
    size_t spelling_count;
    /* The spellings that have a word are in `postings`, from its start to the next word's. */
    uint32_t *postings, *posting_starts;

    struct dictionary number_keys;
    struct number_entry *numbers; /* in order of street, and then of key */

    struct kd_tree house_tree, road_tree;
    struct kd_tree door_tree; /* its items are the houses, and after those the sites */
    bool is_number_first;     /* "12 High Street", and not "Hauptstraße 12" */
};

static inline bool site_is_street(const struct address_index *index, uint32_t site)
{
    return index->sites[site].category == 0;
}

static inline const char *index_word(const struct address_index *index, uint32_t phrase_place)
{
    return index->words.words[index->phrase_words[phrase_place]];
}

/* Builds the words, the spellings, and the phrases of the sites' entries. */
void index_add_names(struct address_index *index);
