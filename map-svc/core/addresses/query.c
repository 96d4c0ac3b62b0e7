/* Looks up each word of a query: as it is, as a beginning, with a typo, and by its synonyms. */
#include "core/addresses/query.h"

#include "core/addresses/house_numbers.h"
#include "core/addresses/vocabulary.h"

/* A shorter word is one typo away from too many others. */
enum { TYPO_LETTERS_MIN = 3, UNFINISHED_TYPO_LETTERS_MIN = 4, JOINED_START_LETTERS_MIN = 6 };
/* These bound the work that a very long query makes. */
enum { TYPO_WORDS_MAX = 12, RESPACED_WORDS_MAX = 12, NUMBER_RUN_TERMS_MAX = 7 };

#define COST_SPACE_MISPLACED 0.8F

/* The cost of distance grows by a step each time the distance doubles, past the first few streets.
 * So it decides between equal matches, and seldom outweighs a better one. */
#define DISTANCE_STEP 0.2F
#define GUESSED_DISTANCE_STEP 0.08F
#define DISTANCE_UNIT_M 500

struct lookup {
    const struct address_index *index;
    struct term *term;
    long letters;
    bool is_last;
};

float term_cost(const struct term *term, uint32_t word)
{
    for (size_t i = 0; i < term->meaning_count; i++)
        if (word >= term->meanings[i].words.first && word < term->meanings[i].words.end)
            return term->meanings[i].cost;
    return INFINITY;
}

/* Keeps the meanings in order of cost. When there is no more room, the dearest is lost. */
static void meaning_add(struct term *term, struct range words, float cost)
{
    if (range_is_empty(words) ||
        (words.end == words.first + 1 && term_cost(term, words.first) <= cost))
        return;
    size_t at = MIN(term->meaning_count, MEANINGS_MAX - 1);
    term->meaning_count = at + 1;
    for (; at > 0 && term->meanings[at - 1].cost > cost; at--)
        term->meanings[at] = term->meanings[at - 1];
    term->meanings[at] = (struct meaning){ words, cost };
}

static void lookup_on_typo(const char *spelling, void *context)
{
    const struct lookup *lookup = context;
    const struct dictionary *words = &lookup->index->words;
    meaning_add(lookup->term, dictionary_find(words, spelling), COST_TYPO);
    if (lookup->is_last && lookup->letters >= UNFINISHED_TYPO_LETTERS_MIN &&
        lookup->term->meaning_count < MEANINGS_MAX / 2)
        meaning_add(lookup->term, dictionary_find_starting(words, spelling),
                    COST_TYPO + COST_UNFINISHED);
}

static void lookup_add_beginnings(const struct lookup *lookup)
{
    struct word word = lookup->term->word;
    struct range words = dictionary_find_starting(&lookup->index->words, word.text);
    if (!word.is_number)
        meaning_add(lookup->term, words, lookup->is_last ? COST_UNFINISHED : COST_SHORTENED);
    else if (lookup->is_last && !word.is_ordinal)
        meaning_add(lookup->term, words, COST_UNFINISHED_NUMBER);
}

/* One or two letters begin too many words, so their synonyms count only if they match exactly. */
static void lookup_add_synonyms(const struct lookup *lookup)
{
    const struct address_index *index = lookup->index;
    const struct term direct = *lookup->term;
    float cost_max = lookup->letters >= TYPO_LETTERS_MIN ? COST_TYPO + COST_UNFINISHED : 0;
    for (size_t i = 0; i < index->synonyms->len; i++) {
        struct range row = g_array_index(index->synonyms, struct range, i);
        float cost = INFINITY;
        for (uint32_t at = row.first; at < row.end; at++) {
            float own = term_cost(&direct, index->phrase_words[at]);
            /* A typo of an abbreviation could be almost anything. */
            if (own < COST_TYPO || g_utf8_strlen(index_word(index, at), -1) > TYPO_LETTERS_MIN)
                cost = fminf(cost, own);
        }
        for (uint32_t at = row.first; at < row.end && cost <= cost_max; at++) {
            uint32_t word = index->phrase_words[at];
            meaning_add(lookup->term, (struct range){ word, word + 1 }, cost + COST_SYNONYM);
        }
    }
}

static void term_look_up(struct query *query, size_t place)
{
    const struct address_index *index = query->index;
    struct term *term = &query->terms[place];
    struct lookup lookup = { index, term, g_utf8_strlen(term->word.text, -1),
                             place + 1 == query->count };
    struct range exact = dictionary_find(&index->words, term->word.text);
    meaning_add(term, exact, 0);
    lookup_add_beginnings(&lookup);
    if (!term->word.is_number && lookup.letters >= TYPO_LETTERS_MIN && place < TYPO_WORDS_MAX)
        dictionary_each_typo(&index->words, term->word.text, lookup_on_typo, &lookup);
    lookup_add_synonyms(&lookup);
    term->is_region = !range_is_empty(exact) && index->word_entries[exact.first].is_region;
    term->is_generic = !range_is_empty(exact) && index->word_entries[exact.first].is_generic;
    term->is_filler = vocabulary_is_filler(term->word.text);
}

static bool word_is_number_part(const struct word *word, const struct word *before)
{
    if (word->is_number)
        return !word->is_ordinal;
    long letters = g_utf8_strlen(vocabulary_number_part(word->text), -1);
    return before && before->is_number && !word->is_piece && letters <= (word->is_glued ? 3 : 1);
}

static void term_mark_words(struct query *query, size_t place)
{
    const struct term *term = &query->terms[place];
    for (size_t i = 0; i < term->meaning_count; i++)
        for (uint32_t word = term->meanings[i].words.first; word < term->meanings[i].words.end;
             word++)
            query->word_terms[word] |= TERM_BIT(place);
}

/* Adds the runs that begin with this word, as far as some house has such a number. */
static void runs_add(struct query *query, const struct word *words, size_t first)
{
    const struct dictionary *keys = &query->index->number_keys;
    g_autoptr(GString) key = g_string_new("");
    struct number_run run = { 0 };
    bool has_digits = false;
    for (size_t last = first; last < MIN(query->count, first + NUMBER_RUN_TERMS_MAX); last++) {
        if (words[last].is_ordinal || query->run_count == NUMBER_RUNS_MAX)
            return;
        has_digits |= words[last].is_number;
        house_number_key(key, words + first, last - first + 1);
        run = (struct number_run){ run.terms | TERM_BIT(last),
                                   dictionary_find_starting(keys, key->str), key->len,
                                   last + 1 == query->count };
        if (has_digits && !range_is_empty(run.keys))
            query->runs[query->run_count++] = run;
    }
}

static struct query *query_new(const struct address_index *index,
                               const struct address_search *search, const struct words *words,
                               struct arena *arena)
{
    struct query *query = ARENA_NEW(arena, struct query, 1);
    query->index = index;
    query->search = search;
    query->lon_scale = map_point_lon_scale(search->near);
    query->count = words->count;
    query->word_terms = ARENA_NEW(arena, term_set, index->words.count);
    for (size_t i = 0; i < words->count; i++) {
        query->terms[i].word = words->items[i];
        query->terms[i].is_number_part =
            word_is_number_part(&words->items[i], i > 0 ? &words->items[i - 1] : NULL);
        term_look_up(query, i);
        term_mark_words(query, i);
        runs_add(query, words->items, i);
    }
    return query;
}

static bool word_is_letters(const struct word *word)
{
    return !word->is_number && !word->is_piece;
}

/* Reads "broad way" as "broadway", and "haupt str" as the beginning of "hauptstrasse". */
static bool words_join(struct words *words, const struct dictionary *known, struct arena *arena)
{
    for (struct word *word = words->items; word + 1 < words->items + words->count; word++) {
        if (!word_is_letters(word) || !word_is_letters(word + 1))
            continue;
        const char *joined = arena_printf(arena, "%s%s", word->text, word[1].text);
        bool is_long = g_utf8_strlen(joined, -1) >= JOINED_START_LETTERS_MIN;
        if (range_is_empty((is_long ? dictionary_find_starting : dictionary_find)(known, joined)))
            continue;
        word->text = joined;
        memmove(word + 1, word + 2, (words->items + --words->count - word - 1) * sizeof *word);
        return true;
    }
    return false;
}

/* Returns where the text can be cut into a word and another's beginning, or NULL. Two whole words
 * are best. */
static const char *text_find_cut(const char *text, const struct dictionary *known)
{
    const char *cut = NULL;
    for (const char *at = g_utf8_next_char(text); *at; at = g_utf8_next_char(at)) {
        g_autofree char *head = g_strndup(text, at - text);
        if (range_is_empty(dictionary_find(known, head)))
            continue;
        if (!range_is_empty(dictionary_find(known, at)))
            return at;
        cut = range_is_empty(dictionary_find_starting(known, at)) ? cut : at;
    }
    return cut;
}

/* Reads "wallstreet" as "wall street", and "berlinerstr" as "berliner str". */
static bool words_cut(struct words *words, const struct dictionary *known, struct arena *arena)
{
    for (struct word *word = words->items; word < words->items + words->count; word++) {
        if (!word_is_letters(word) || words->count == WORDS_MAX ||
            !range_is_empty(dictionary_find(known, word->text)))
            continue;
        const char *cut = text_find_cut(word->text, known);
        if (!cut || g_utf8_strlen(word->text, -1) <= TYPO_LETTERS_MIN)
            continue;
        memmove(word + 1, word, (words->items + words->count++ - word) * sizeof *word);
        word->text = arena_printf(arena, "%.*s", (int)(cut - word->text), word->text);
        word[1] = (struct word){ cut };
        return true;
    }
    return false;
}

size_t queries_read(const struct address_index *index, const struct address_search *search,
                    struct query *queries[QUERY_READINGS_MAX], struct arena *arena)
{
    struct words *typed = ARENA_NEW(arena, struct words, 1);
    words_read(typed, search->text);
    struct words joined = *typed, cut = *typed;
    size_t count = 0;
    queries[count++] = query_new(index, search, typed, arena);
    if (typed->count <= RESPACED_WORDS_MAX && words_join(&joined, &index->words, arena))
        queries[count++] = query_new(index, search, &joined, arena);
    if (typed->count <= RESPACED_WORDS_MAX && words_cut(&cut, &index->words, arena))
        queries[count++] = query_new(index, search, &cut, arena);
    for (size_t i = 1; i < count; i++)
        queries[i]->cost = COST_SPACE_MISPLACED;
    return count;
}

float query_distance_cost(const struct query *query, struct map_point at, float radius_m)
{
    const struct address_search *search = query->search;
    double north = (double)at.lat - search->near.lat;
    double east = ((double)at.lon - search->near.lon) * query->lon_scale;
    double distance_m = sqrt(north * north + east * east) * METRES_PER_MAP_STEP;
    /* A little of the whole distance remains, to order streets that all reach the point. */
    distance_m = fmax(distance_m - radius_m, distance_m / 10);
    return (search->is_near_a_guess ? GUESSED_DISTANCE_STEP : DISTANCE_STEP) *
           log2f(1 + (float)distance_m / DISTANCE_UNIT_M);
}
