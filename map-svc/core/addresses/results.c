/* Chooses the best hits that differ from each other, and makes addresses of them. */
#include "base/heap.h"
#include "core/addresses/hit.h"
#include "core/addresses/house_numbers.h"
#include "core/addresses/labels.h"

/* A hit that costs this much more than the best is noise. */
#define COST_SPREAD_MAX 2.8F
#define COST_SAME_STREET_MAX 0.6F

enum { HITS_COMPARED_MAX = 100, SAME_RESULT_M = 250, ROAD_WITHIN_M = 100, ROAD_POINTS_MAX = 40 };

static const char *hit_label(const struct address_index *index, const struct hit *hit,
                             struct arena *arena)
{
    if (hit->kind == HIT_CROSSING)
        return arena_printf(arena, "%s & %s", site_name(index, hit->site, arena),
                            site_label(index, hit->other, arena));
    return hit->kind == HIT_HOUSE ? house_label(index, hit->other, arena)
                                  : site_label(index, hit->site, arena);
}

/* Houses that spell their street their own way, as "W 35th St", make a street with no road. If the
 * query fits a road that runs past them about as well, this returns that road's hit. */
static const struct hit *hit_prefer_road(const struct address_index *index, const GArray *hits,
                                         const struct hit *hit)
{
    if (hit->kind != HIT_SITE || !site_is_street(index, hit->site) ||
        !range_is_empty(index->site_entries[hit->site].road_points))
        return hit;
    struct neighbour near[ROAD_POINTS_MAX];
    size_t count = kd_tree_nearest(index->road_tree, kd_point_at(map_point_degrees(hit->at), 0),
                                   ROAD_WITHIN_M, ROAD_POINTS_MAX, near);
    const struct hit *all = (const struct hit *)hits->data;
    for (const struct hit *road = all; road < all + hits->len; road++) {
        bool fits = road->kind == HIT_SITE && road->cost <= hit->cost + COST_SAME_STREET_MAX;
        for (size_t i = 0; i < count && fits; i++)
            if (index->road_points[near[i].item].street == road->site)
                return road;
    }
    return hit;
}

struct result {
    const struct hit *hit;
    const char *label;
    const char *name; /* what another result would have, if it were the same thing */
};

/* A station is often mapped as a point, a building and several platforms, all with one name. */
static struct result result_new(const struct address_index *index, const struct hit *hit,
                                struct arena *arena)
{
    const char *label = hit_label(index, hit, arena);
    bool is_place = !site_is_street(index, hit->site) && index->sites[hit->site].number == 0;
    return (struct result){ hit, label, is_place ? site_name(index, hit->site, arena) : label };
}

/* A street stands in for a house only if that house was not found. */
static bool hit_stands_in_for(const struct hit *street, const struct hit *house)
{
    return street->lacking_number && house->kind == HIT_HOUSE && house->site == street->site;
}

static bool result_is_repeated(const struct result *results, size_t place)
{
    const struct result *result = &results[place];
    for (const struct result *other = results; other < result; other++)
        if (hit_stands_in_for(result->hit, other->hit) ||
            (g_str_equal(other->name, result->name) &&
             map_point_distance_m(other->hit->at, result->hit->at) <= SAME_RESULT_M))
            return true;
    return false;
}

static size_t results_pick(const struct address_index *index, const GArray *hits,
                           struct result *results, size_t limit, struct arena *arena)
{
    auto_heap cheapest = { 0 };
    for (size_t i = 0; i < hits->len; i++)
        heap_push(&cheapest, g_array_index(hits, struct hit, i).cost, i);
    size_t count = 0;
    struct heap_entry next;
    for (size_t i = 0; i < HITS_COMPARED_MAX && count < limit && heap_pop(&cheapest, &next); i++) {
        if (count > 0 && next.key > results[0].hit->cost + COST_SPREAD_MAX)
            break;
        const struct hit *hit = &g_array_index(hits, struct hit, next.item);
        results[count] = result_new(index, hit_prefer_road(index, hits, hit), arena);
        count += !result_is_repeated(results, count);
    }
    return count;
}

static struct address result_address(const struct address_index *index, struct result result)
{
    const struct hit *hit = result.hit;
    if (!hit->lacking_number || !site_is_street(index, hit->site))
        return (struct address){ result.label, hit->at };
    return (struct address){ result.label,
                             street_guess_position(index, hit->site, hit->lacking_number),
                             .is_number_missing = true };
}

struct addresses hits_choose(const struct address_index *index, const GArray *hits, size_t limit,
                             struct arena *arena)
{
    struct result results[ADDRESS_RESULTS_MAX];
    struct addresses found = { ARENA_NEW(arena, struct address, limit),
                               results_pick(index, hits, results, limit, arena) };
    for (size_t i = 0; i < found.count; i++)
        found.items[i] = result_address(index, results[i]);
    return found;
}
