/* A query as the index sees it: for each word that was typed, the words that it may stand for. */
#pragma once

#include "core/addresses/index.h"
#include "core/addresses/words.h"

/* What it costs to take a typed word for a word of the map, on the scale of match.c. */
#define COST_SYNONYM 0.05F
#define COST_UNFINISHED 0.6F /* the last word, which is still being typed */
#define COST_SHORTENED 0.9F
#define COST_UNFINISHED_NUMBER 1.5F
#define COST_TYPO 2.0F

enum { MEANINGS_MAX = 96, NUMBER_RUNS_MAX = 12 };

/* A bit for each of a query's terms. */
typedef uint64_t term_set;

#define TERM_BIT(place) ((term_set)1 << (place))

struct meaning {
    struct range words;
    float cost;
};

/* One typed word. */
struct term {
    struct word word;
    struct meaning meanings[MEANINGS_MAX]; /* the cheapest first */
    size_t meaning_count;
    bool is_region, is_filler, is_generic; /* as in struct word_entry */
    bool is_number_part;                   /* it could be part of a house number or of a postcode */
};

/* Terms next to each other that may be a house number. */
struct number_run {
    term_set terms;
    struct range keys; /* those that begin with the run's own key */
    size_t key_length;
    bool is_last;
};

struct query {
    const struct address_index *index;
    const struct address_search *search;
    double lon_scale;
    float cost; /* of reading the text this way */
    struct term terms[WORDS_MAX];
    size_t count;
    term_set *word_terms; /* for each word of the index, the terms that may stand for it */
    struct number_run runs[NUMBER_RUNS_MAX];
    size_t run_count;
};

enum { QUERY_READINGS_MAX = 3 };

/* Reads the text as it was typed, and also with a space fewer or more if that gives words of the
 * map. Returns how many queries that made. */
size_t queries_read(const struct address_index *index, const struct address_search *search,
                    struct query *queries[QUERY_READINGS_MAX], struct arena *arena);

/* Returns INFINITY if the term cannot stand for the word. */
float term_cost(const struct term *term, uint32_t word);

/* Returns the cost of being at this point, or within the radius of it. */
float query_distance_cost(const struct query *query, struct map_point at, float radius_m);
