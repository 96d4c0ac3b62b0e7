/* Answers a query: matches each candidate as a site and as the street of a house. */
#include "core/addresses/candidates.h"
#include "core/addresses/hit.h"
#include "core/addresses/house_numbers.h"
#include "core/addresses/match.h"

#define COST_NUMBER_ALIAS 0.4F
#define COST_NUMBER_PART 0.8F /* "10" for the house "10A" */
/* These put a place before whatever only borrows its name. */
#define COST_NAMED_AFTER_TOWN 1.2F
#define COST_STREET_WITHOUT_ROAD 0.8F

enum { HOUSES_PER_RUN_MAX = 8 };

static float number_cost(const struct address_index *index, const struct number_run *run,
                         struct number_entry entry)
{
    char next = index->number_keys.words[entry.key][run->key_length];
    if (entry.is_alias)
        return next ? INFINITY : COST_NUMBER_ALIAS;
    if (!next || next == ' ')
        return next ? COST_NUMBER_PART : 0;
    return run->is_last ? COST_UNFINISHED_NUMBER + COST_UNFINISHED : INFINITY;
}

static void hits_add(GArray *hits, const struct query *query, struct hit hit, float radius_m)
{
    if (isinf(hit.cost))
        return;
    hit.cost += query->cost + query->index->site_entries[hit.site].cost +
                query_distance_cost(query, hit.at, radius_m);
    g_array_append_val(hits, hit);
}

static void houses_match(const struct query *query, const struct spelling *spelling,
                         const struct number_run *run, GArray *hits)
{
    const struct address_index *index = query->index;
    struct range entries = street_find_numbers(index, spelling->site, run->keys);
    if (range_is_empty(entries) || isinf(number_cost(index, run, index->numbers[entries.first])))
        return;
    struct name_match name = name_match(query, spelling, run->terms);
    float cost = name.cost + leftovers_cost(query, spelling->site, &name, run->terms);
    for (uint32_t i = entries.first; i < MIN(entries.end, entries.first + HOUSES_PER_RUN_MAX);
         i++) {
        struct number_entry entry = index->numbers[i];
        hits_add(hits, query,
                 (struct hit){ HIT_HOUSE, spelling->site, entry.house,
                               index->houses[entry.house].door,
                               cost + number_cost(index, run, entry) },
                 0);
    }
}

/* A short number is part of a region only after its start, as in "4000-112" or "District 1". */
static bool number_is_region(const struct query *query, size_t place, term_set used)
{
    const struct term *term = &query->terms[place];
    bool follows_region = place > 0 && term[-1].is_region && !(used & TERM_BIT(place - 1));
    return term->is_region && (follows_region || strlen(term->word.text) >= POSTCODE_DIGITS_MIN);
}

static long number_left_over(const struct query *query, term_set used)
{
    for (size_t place = 0; place < query->count; place++) {
        const struct term *term = &query->terms[place];
        if (!(used & TERM_BIT(place)) && term->word.is_number && term->is_number_part &&
            !number_is_region(query, place, used))
            return strtol(term->word.text, NULL, 10);
    }
    return 0;
}

static void site_match(const struct query *query, const struct spelling *spelling, GArray *hits)
{
    struct name_match name = name_match(query, spelling, 0);
    struct hit hit = { HIT_SITE,
                       spelling->site,
                       .at = query->index->sites[spelling->site].at,
                       .cost = name.cost + leftovers_cost(query, spelling->site, &name, 0),
                       .lacking_number = number_left_over(query, name.terms),
                       .terms = name.terms };
    const struct site_entry *entry = &query->index->site_entries[hit.site];
    if (entry->is_named_after_town && !hit.lacking_number)
        hit.cost += COST_NAMED_AFTER_TOWN;
    if (site_is_street(query->index, hit.site) && range_is_empty(entry->road_points) &&
        !hit.lacking_number)
        hit.cost += COST_STREET_WITHOUT_ROAD;
    /* A street that stands in for a house must not seem nearer than its own houses. */
    float radius_m = hit.lacking_number ? 0 : entry->radius_m;
    hits_add(hits, query, hit, radius_m);
}

static void query_match(const struct query *query, GArray *hits)
{
    uint32_t candidates[CANDIDATES_MAX];
    size_t count = candidates_find(query, candidates);
    for (size_t i = 0; i < count; i++) {
        const struct spelling *spelling = &query->index->spellings[candidates[i]];
        site_match(query, spelling, hits);
        for (size_t run = 0; run < query->run_count; run++)
            houses_match(query, spelling, &query->runs[run], hits);
    }
    crossings_find(query, candidates, count, hits);
}

struct addresses addresses_search(const struct address_index *index,
                                  const struct address_search *search, struct arena *arena)
{
    auto_arena scratch = { 0 };
    GArray *hits = arena_array(&scratch, sizeof(struct hit));
    struct query *queries[QUERY_READINGS_MAX];
    size_t count = queries_read(index, search, queries, &scratch);
    for (size_t i = 0; i < count; i++) {
        /* Each reading numbers its terms differently, so a corner must see only its own hits. */
        GArray *own = arena_array(&scratch, sizeof(struct hit));
        query_match(queries[i], own);
        g_array_append_vals(hits, own->data, own->len);
    }
    return hits_choose(index, hits, search->limit, arena);
}
