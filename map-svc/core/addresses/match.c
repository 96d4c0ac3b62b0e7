/* The costs of a match. A typo costs 2, and the others are set by which of two flaws a rider would
 * sooner have in the first result. */
#include "core/addresses/match.h"

#define COST_NAME_INCOMPLETE 0.4F
/* The words that follow the last one typed may be yet to come, so they count for less. */
#define UNTYPED_SHARE 0.5F
#define COST_ALTERNATIVE_NAME 0.15F
#define COST_OUT_OF_ORDER 0.15F
#define COST_PIECE_OUT_OF_ORDER 0.5F
/* These tell "10 E 80 St" from "80 E 10 St", and a house's number from that of a flat. */
#define COST_NUMBER_INSIDE_NAME 1.0F
#define COST_NUMBER_APART_FROM_NAME 0.5F
#define COST_NUMBER_OF_PLACE 1.0F /* a house number suggests a street */
/* A piece is only part of a word. */
#define PIECE_SHARE 0.6F

enum { SURE_START_BYTES_MIN = 3, UNPAIRED = -1 };

/* What a term may be that is not in the name. From LEFTOVER_REGION on, the site does not explain
 * it. */
enum leftover {
    LEFTOVER_NONE,
    LEFTOVER_FILLER,
    LEFTOVER_OWN_REGION,
    LEFTOVER_OWN_DETAIL, /* a place's street, number or category */
    LEFTOVER_NUMBER,
    LEFTOVER_REGION,
    LEFTOVER_TRAILING,
    LEFTOVER_LEADING,
    LEFTOVER_INSIDE,
};

/* Terms of one kind in a row, such as "New York NY", are mostly one flaw. */
static const struct {
    float first, further;
} leftover_costs[] = {
    [LEFTOVER_FILLER] = { 0.3F, 0.3F },     [LEFTOVER_OWN_REGION] = { 0.4F, 0.1F },
    [LEFTOVER_OWN_DETAIL] = { 0.5F, 0.3F }, [LEFTOVER_NUMBER] = { COST_NUMBER_UNKNOWN, 0.3F },
    [LEFTOVER_REGION] = { 1.5F, 0.2F },     [LEFTOVER_TRAILING] = { 2.7F, 1.0F },
    [LEFTOVER_LEADING] = { 4.0F, 1.5F },    [LEFTOVER_INSIDE] = { 4.5F, 3.0F },
};

float term_worth(const struct term *term)
{
    enum leftover kind = term->is_number_part                 ? LEFTOVER_NUMBER
                         : term->is_filler || term->is_region ? LEFTOVER_OWN_DETAIL
                                                              : LEFTOVER_LEADING;
    return leftover_costs[kind].first;
}

struct pairing {
    const struct query *query;
    const uint32_t *words;
    size_t count;
    int terms[SPELLING_WORDS_MAX]; /* each word's, or UNPAIRED */
    term_set taken;
};

/* In "2 2nd Avenue", the first 2 is the house's. */
static bool term_is_house_before(const struct query *query, int place, term_set fitting)
{
    return query->terms[place].is_number_part && (fitting >> place & 2) &&
           !query->terms[place + 1].is_number_part;
}

/* Of several terms that fit, it takes the first after the term of the word before. */
static void word_pair(struct pairing *pairing, size_t place, float cost_max)
{
    uint32_t word = pairing->words[place];
    term_set open = pairing->query->word_terms[word] & ~pairing->taken;
    int before = place > 0 ? pairing->terms[place - 1] : UNPAIRED, *paired = &pairing->terms[place];
    for (; open && *paired <= before; open &= open - 1) {
        int term = __builtin_ctzll(open);
        if ((*paired == UNPAIRED || term > before) &&
            !term_is_house_before(pairing->query, term, open) &&
            term_cost(&pairing->query->terms[term], word) <= cost_max)
            *paired = term;
    }
    if (*paired != UNPAIRED)
        pairing->taken |= TERM_BIT(*paired);
}

/* The surest pairs go first, so that "rua" does not take the "rui" of "Rua Rui Barbosa". */
static void words_pair(struct pairing *pairing)
{
    static const float rounds[] = { COST_SYNONYM, COST_UNFINISHED_NUMBER, INFINITY };
    for (size_t place = 0; place < pairing->count; place++)
        pairing->terms[place] = UNPAIRED;
    for (size_t round = 0; round < G_N_ELEMENTS(rounds); round++)
        for (size_t place = 0; place < pairing->count; place++)
            if (pairing->terms[place] == UNPAIRED)
                word_pair(pairing, place, rounds[round]);
}

static void match_add_pair(struct name_match *match, const struct query *query, uint32_t word,
                           int place, int before)
{
    const struct term *term = &query->terms[place];
    float cost = term_cost(term, word);
    match->terms |= TERM_BIT(place);
    match->is_unfinished |= cost == COST_UNFINISHED;
    match->has_sure_word |= cost <= COST_SYNONYM ||
                            (cost < COST_TYPO && strlen(term->word.text) >= SURE_START_BYTES_MIN);
    match->has_telling_word |=
        !term->is_generic && !query->index->word_entries[word].is_generic && !term->is_number_part;
    match->cost += cost;
    if (before != UNPAIRED && place != before + 1)
        match->cost += term->word.is_piece ? COST_PIECE_OUT_OF_ORDER : COST_OUT_OF_ORDER;
}

/* Returns whether the word's absence makes the name incomplete. `last` is the last term paired. */
static bool match_add_gap(struct name_match *match, const struct query *query,
                          const struct spelling *spelling, uint32_t word, int last)
{
    const struct word_entry *entry = &query->index->word_entries[word];
    bool is_untyped = last + 1 == (int)query->count;
    float share = entry->weight / spelling->weight;
    match->missing_share += share;
    match->cost += COST_NAME_MISSING * share * (is_untyped ? UNTYPED_SHARE : 1);
    match->is_number_missing |= g_ascii_isdigit(*query->index->words.words[word]);
    return !entry->is_filler && !(is_untyped && match->is_unfinished);
}

struct name_match name_match(const struct query *query, const struct spelling *spelling,
                             term_set taken)
{
    const struct address_index *index = query->index;
    struct pairing pairing = { query, index->phrase_words + spelling->words.first,
                               spelling->words.end - spelling->words.first, .taken = taken };
    words_pair(&pairing);
    struct name_match match = { .cost = spelling->is_alternative ? COST_ALTERNATIVE_NAME : 0 };
    int before = UNPAIRED;
    bool is_incomplete = false;
    for (size_t i = 0; i < pairing.count; i++) {
        uint32_t word = pairing.words[i];
        if (pairing.terms[i] == UNPAIRED) {
            is_incomplete |= match_add_gap(&match, query, spelling, word, before);
        } else {
            match_add_pair(&match, query, word, pairing.terms[i], before);
            before = pairing.terms[i];
        }
    }
    match.cost += is_incomplete ? COST_NAME_INCOMPLETE : 0;
    return match;
}

/* Returns those of the open terms that are words of the phrase. */
static term_set phrase_terms(const struct query *query, struct range phrase, term_set open)
{
    term_set found = 0;
    for (uint32_t at = phrase.first; at < phrase.end && open; at++) {
        uint32_t word = query->index->phrase_words[at];
        for (term_set left = query->word_terms[word] & open; left; left &= left - 1) {
            int place = __builtin_ctzll(left);
            if (term_cost(&query->terms[place], word) <= COST_UNFINISHED + COST_SYNONYM)
                found |= TERM_BIT(place);
        }
    }
    return found;
}

/* Returns the terms from the first of the set to its last. */
static term_set terms_span(term_set terms)
{
    return (UINT64_MAX >> __builtin_clzll(terms)) & (UINT64_MAX << __builtin_ctzll(terms));
}

struct explained {
    term_set used, details, regions;
};

static enum leftover term_leftover(const struct query *query, size_t place,
                                   const struct explained *explained)
{
    const struct term *term = &query->terms[place];
    term_set bit = TERM_BIT(place), span = terms_span(explained->used);
    if (explained->used & bit)
        return LEFTOVER_NONE;
    if ((explained->details | explained->regions) & bit)
        return explained->details & bit ? LEFTOVER_OWN_DETAIL : LEFTOVER_OWN_REGION;
    if (term->is_filler || term->is_number_part)
        return term->is_filler ? LEFTOVER_FILLER : LEFTOVER_NUMBER;
    /* A wrong piece in the middle of a name is what a typo looks like in its script. */
    if (span & bit)
        return term->word.is_piece ? LEFTOVER_TRAILING : LEFTOVER_INSIDE;
    if (term->is_region)
        return LEFTOVER_REGION;
    return bit > span ? LEFTOVER_TRAILING : LEFTOVER_LEADING;
}

static float leftover_cost(const struct word *word, enum leftover kind, enum leftover before)
{
    bool is_postcode = kind == LEFTOVER_NUMBER && strlen(word->text) >= POSTCODE_DIGITS_MIN;
    float cost =
        kind == before && !is_postcode ? leftover_costs[kind].further : leftover_costs[kind].first;
    return word->is_piece ? cost * PIECE_SHARE : cost;
}

static bool leftover_is_bearable(enum leftover kind, const struct name_match *name, term_set house)
{
    if (kind == LEFTOVER_NUMBER)
        return !name->is_number_missing;
    if (kind < LEFTOVER_REGION)
        return true;
    if (!name->has_sure_word && !house)
        return false;
    if (name->has_telling_word)
        return name->missing_share <= MISSING_SHARE_MAX;
    return name->missing_share == 0 && kind != LEFTOVER_INSIDE;
}

static float number_position_cost(term_set name, term_set house)
{
    term_set span = terms_span(name);
    if (house & span)
        return COST_NUMBER_INSIDE_NAME;
    return !house || house & (span << 1 | span >> 1) ? 0 : COST_NUMBER_APART_FROM_NAME;
}

/* A bare number is a house's, so "42 5th Avenue" is not the 5th Avenue stop on 42nd Street. */
static term_set street_terms(const struct query *query, struct range street, term_set open)
{
    term_set terms = phrase_terms(query, street, open);
    bool is_one = terms && !(terms & (terms - 1));
    return is_one && query->terms[__builtin_ctzll(terms)].is_number_part ? 0 : terms;
}

static struct explained site_explain(const struct query *query, uint32_t site, term_set used)
{
    const struct site_entry *entry = &query->index->site_entries[site];
    return (struct explained){
        used,
        street_terms(query, entry->street, ~used) | phrase_terms(query, entry->number, ~used) |
            phrase_terms(query, entry->category, ~used),
        phrase_terms(query, entry->locality, ~used) | phrase_terms(query, entry->regions, ~used),
    };
}

float leftovers_cost(const struct query *query, uint32_t site, const struct name_match *name,
                     term_set house)
{
    if (!name->terms)
        return INFINITY;
    struct explained explained = site_explain(query, site, name->terms | house);
    float cost = number_position_cost(name->terms, house);
    enum leftover before = LEFTOVER_NONE;
    for (size_t place = 0; place < query->count; place++) {
        enum leftover kind = term_leftover(query, place, &explained);
        if (!leftover_is_bearable(kind, name, house))
            return INFINITY;
        cost += leftover_cost(&query->terms[place].word, kind, before);
        if (kind == LEFTOVER_NUMBER && before != kind && !site_is_street(query->index, site))
            cost += COST_NUMBER_OF_PLACE;
        before = kind;
    }
    return cost;
}
