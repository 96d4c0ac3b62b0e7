/* Finds the corner that a query like "5th ave & 42nd st" means. */
#include "core/addresses/hit.h"
#include "core/addresses/match.h"

/* These bound the work: the streets that are paired, the pairs that are followed along their
 * course, and the points of that course. */
enum { STREETS_MAX = 16, PAIRS_MAX = 6, POINTS_MAX = 600, NEIGHBOURS_MAX = 8 };

#define COST_CROSSING 0.5F
#define COST_AFTER_CROSSING 0.1F

/* Whether the two names leave nothing but words like "and", and the name of the town. */
static bool terms_suffice(const struct query *query, term_set used)
{
    for (size_t place = 0; place < query->count; place++) {
        const struct term *term = &query->terms[place];
        bool is_conjunction = !term->word.is_number && g_utf8_strlen(term->word.text, -1) == 1;
        bool is_region = term->is_region && TERM_BIT(place) > used;
        if (!(used & TERM_BIT(place)) && !term->is_filler && !is_conjunction && !is_region)
            return false;
    }
    return true;
}

static uint32_t street_length(const struct address_index *index, uint32_t street)
{
    struct range points = index->site_entries[street].road_points;
    return points.end - points.first;
}

static bool streets_may_meet(const struct address_index *index, uint32_t one, uint32_t other)
{
    return map_point_distance_m(index->sites[one].at, index->sites[other].at) <=
           index->site_entries[one].radius_m + index->site_entries[other].radius_m +
               ADDRESS_ROAD_POINT_SPACING_M;
}

/* Finds the point of one street that is nearest to the other, if that is near enough to touch. */
static bool streets_meet(const struct address_index *index, uint32_t one, uint32_t other,
                         struct map_point *at)
{
    if (street_length(index, one) > street_length(index, other))
        return streets_meet(index, other, one, at);
    const struct address_road_point *points =
        index->road_points + index->site_entries[one].road_points.first;
    double least_m = ADDRESS_ROAD_POINT_SPACING_M;
    for (size_t i = 0; i < MIN(street_length(index, one), POINTS_MAX); i++) {
        struct neighbour near[NEIGHBOURS_MAX];
        struct kd_point centre = kd_point_at(map_point_degrees(points[i].at), 0);
        for (size_t n = kd_tree_nearest(index->road_tree, centre, least_m, NEIGHBOURS_MAX, near);
             n-- > 0;)
            if (index->road_points[near[n].item].street == other) {
                least_m = near[n].distance_m;
                *at = points[i].at;
            }
    }
    return least_m < ADDRESS_ROAD_POINT_SPACING_M;
}

/* Returns the cost of reading the query as one name and then the other, or INFINITY. Sets the
 * terms of the first name. */
static float pair_cost(const struct query *query, const struct spelling *one,
                       const struct spelling *other, term_set *terms)
{
    struct name_match second = name_match(query, other, 0);
    if (!second.terms || one->site == other->site)
        return INFINITY;
    /* Both names may have a word like "street", so each is held to its own part of the query. */
    struct name_match first = name_match(query, one, 0);
    term_set own = second.terms & ~first.terms;
    if (!own)
        return INFINITY;
    first = name_match(query, one, UINT64_MAX << __builtin_ctzll(own));
    if (!first.terms)
        return INFINITY;
    second = name_match(query, other, UINT64_MAX >> __builtin_clzll(first.terms));
    *terms = first.terms;
    bool is_named = fmaxf(first.missing_share, second.missing_share) <= MISSING_SHARE_MAX;
    return is_named && terms_suffice(query, first.terms | second.terms) ? first.cost + second.cost
                                                                        : INFINITY;
}

static size_t streets_pick(const struct address_index *index, const uint32_t *candidates,
                           size_t count, const struct spelling *streets[STREETS_MAX])
{
    size_t picked = 0;
    for (size_t i = 0; i < count && picked < STREETS_MAX; i++)
        if (street_length(index, index->spellings[candidates[i]].site) > 0)
            streets[picked++] = &index->spellings[candidates[i]];
    return picked;
}

/* A station is often named for one street and lies on another, but the corner is what was meant. */
static void places_put_after(const struct address_index *index, const struct hit *corner,
                             GArray *hits)
{
    for (size_t i = 0; i < hits->len; i++) {
        struct hit *hit = &g_array_index(hits, struct hit, i);
        bool names_both = (hit->terms & corner->terms) && (hit->terms & ~corner->terms);
        if (!site_is_street(index, hit->site) && !names_both)
            hit->cost = fmaxf(hit->cost, corner->cost + COST_AFTER_CROSSING);
    }
}

void crossings_find(const struct query *query, const uint32_t *candidates, size_t count,
                    GArray *hits)
{
    const struct spelling *streets[STREETS_MAX];
    size_t picked = streets_pick(query->index, candidates, count, streets), followed = 0;
    for (size_t i = 0; i < picked * picked && followed < PAIRS_MAX; i++) {
        const struct spelling *one = streets[i / picked], *other = streets[i % picked];
        struct hit hit = { HIT_CROSSING, one->site, other->site };
        hit.cost = pair_cost(query, one, other, &hit.terms);
        if (isinf(hit.cost) || !streets_may_meet(query->index, one->site, other->site))
            continue;
        followed++;
        if (!streets_meet(query->index, one->site, other->site, &hit.at))
            continue;
        hit.cost += COST_CROSSING + query->cost + query_distance_cost(query, hit.at, 0);
        places_put_after(query->index, &hit, hits);
        g_array_append_val(hits, hit);
    }
}
