/* Tallies, for every spelling that has a word of the query, a rough form of the cost in match.c. */
#include "core/addresses/candidates.h"

#include "base/heap.h"
#include "core/addresses/match.h"

/* This bounds a query's time on a map of any size. The commonest words are the ones left out. */
enum { POSTINGS_MAX = 250 * 1000 };

struct tally {
    float saving;   /* what its terms would cost if nothing explained them */
    float weight;   /* of its words that were typed */
    uint32_t terms; /* a bit for each term that has been counted, shared beyond 32 terms */
};

struct tallying {
    const struct query *query;
    struct tally *tallies; /* for each spelling */
    GArray *touched;       /* the spellings whose tallies are not zero */
};

static size_t meaning_postings(const struct address_index *index, const struct meaning *meaning)
{
    return index->posting_starts[meaning->words.end] - index->posting_starts[meaning->words.first];
}

static void word_tally(struct tallying *tallying, size_t place, uint32_t word, float saving)
{
    const struct address_index *index = tallying->query->index;
    uint32_t bit = 1U << place % 32;
    for (uint32_t i = index->posting_starts[word]; i < index->posting_starts[word + 1]; i++) {
        struct tally *tally = &tallying->tallies[index->postings[i]];
        if (tally->terms == 0)
            g_array_append_val(tallying->touched, index->postings[i]);
        if (tally->terms & bit)
            continue;
        *tally =
            (struct tally){ tally->saving + saving,
                            tally->weight + index->word_entries[word].weight, tally->terms | bit };
    }
}

/* Tallies as many of the term's words as `budget` allows, and returns the postings that took. */
static size_t term_tally(struct tallying *tallying, size_t place, size_t budget)
{
    const struct term *term = &tallying->query->terms[place];
    const uint32_t *starts = tallying->query->index->posting_starts;
    size_t spent = 0;
    for (size_t i = 0; i < term->meaning_count; i++) {
        const struct meaning *meaning = &term->meanings[i];
        for (uint32_t word = meaning->words.first; word < meaning->words.end; word++) {
            size_t postings = starts[word + 1] - starts[word];
            if (spent + postings > budget)
                continue;
            spent += postings;
            word_tally(tallying, place, word, term_worth(term) - meaning->cost);
        }
    }
    return spent;
}

static void terms_tally(struct tallying *tallying)
{
    const struct query *query = tallying->query;
    auto_heap rarest = { 0 };
    for (size_t place = 0; place < query->count; place++) {
        size_t postings = 0;
        for (size_t i = 0; i < query->terms[place].meaning_count; i++)
            postings += meaning_postings(query->index, &query->terms[place].meanings[i]);
        heap_push(&rarest, (double)postings, place);
    }
    size_t budget = POSTINGS_MAX;
    for (struct heap_entry term; heap_pop(&rarest, &term);)
        budget -= term_tally(tallying, term.item, budget);
}

/* A street may have the number that was typed, which its name alone does not explain. */
static float spelling_promise(const struct tallying *tallying, uint32_t number)
{
    const struct query *query = tallying->query;
    const struct spelling *spelling = &query->index->spellings[number];
    const struct site_entry *entry = &query->index->site_entries[spelling->site];
    const struct tally *tally = &tallying->tallies[number];
    float missing_share = fmaxf(0, 1 - tally->weight / spelling->weight);
    bool may_have_house = query->run_count > 0 && !range_is_empty(entry->numbers);
    return tally->saving - COST_NAME_MISSING * missing_share - entry->cost +
           (may_have_house ? COST_NUMBER_UNKNOWN : 0);
}

/* Keeps the spelling if it is among the best so far, of which the heap has the worst on top. */
static void best_consider(struct heap *best, const struct tallying *tallying, uint32_t spelling)
{
    const struct address_index *index = tallying->query->index;
    float promise = spelling_promise(tallying, spelling);
    double least = best->count == CANDIDATES_MAX ? best->entries[0].key : -INFINITY;
    if (promise <= least)
        return;
    uint32_t site = index->spellings[spelling].site;
    promise -= query_distance_cost(tallying->query, index->sites[site].at,
                                   index->site_entries[site].radius_m);
    if (promise <= least)
        return;
    heap_push(best, promise, spelling);
    if (best->count > CANDIDATES_MAX)
        heap_pop(best, &(struct heap_entry){ 0 });
}

size_t candidates_find(const struct query *query, uint32_t spellings[CANDIDATES_MAX])
{
    /* Asked for this much zeroed memory, jemalloc gives fresh pages, and each costs a fault. */
    size_t size = (query->index->spelling_count + 1) * sizeof(struct tally);
    g_autofree struct tally *tallies = memset(g_malloc(size), 0, size);
    g_autoptr(GArray) touched = g_array_new(false, false, sizeof(uint32_t));
    struct tallying tallying = { query, tallies, touched };
    terms_tally(&tallying);
    auto_heap best = { 0 };
    for (size_t i = 0; i < touched->len; i++)
        best_consider(&best, &tallying, g_array_index(touched, uint32_t, i));
    size_t count = best.count;
    for (struct heap_entry worst; heap_pop(&best, &worst);)
        spellings[best.count] = worst.item;
    return count;
}
