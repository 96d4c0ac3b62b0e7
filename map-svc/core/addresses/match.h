/* Judges how well one name explains a query. Every flaw has a cost, and the least total wins. */
#pragma once

#include "core/addresses/query.h"

/* This is for a name of which nothing was typed. Each word has its share, by its weight. */
#define COST_NAME_MISSING 2.5F

/* It is less than a typo, so that the street that was typed comes before a street with a similar
 * name that has the number. */
#define COST_NUMBER_UNKNOWN 1.3F

/* With words that nothing explains, a name must be mostly there, or any "Street" would do. */
#define MISSING_SHARE_MAX 0.45F

enum { POSTCODE_DIGITS_MIN = 4 };

struct name_match {
    term_set terms;
    float cost;
    float missing_share;
    bool is_unfinished;     /* the last term is only the beginning of its word */
    bool has_sure_word;     /* some word matched without a typo, by more than an initial */
    bool has_telling_word;  /* some word matched that is more than a "street" or a bare number */
    bool is_number_missing; /* a number in the name was not typed */
};

/* Pairs the spelling's words with the terms, except those that are already taken. */
struct name_match name_match(const struct query *query, const struct spelling *spelling,
                             term_set taken);

/* Returns the cost of the terms that neither the name nor the house number explains, or INFINITY if
 * the site cannot be what was meant. `house` may be empty. */
float leftovers_cost(const struct query *query, uint32_t site, const struct name_match *name,
                     term_set house);

/* Returns roughly what it costs to leave the term unexplained. */
float term_worth(const struct term *term);
