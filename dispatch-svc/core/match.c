/* The widening search, and the nearest-first policy. */
#include "core/match.h"

/* In case older waiters in the same round take the nearest. */
enum { SPARE_CANDIDATES = 11 };

/* trips.driver_has_room() holds drivers to the same number. */
enum { GRAB_OFFERS_MAX = 5 };

/* The whole radius is reached with a fifth of the search to spare, and most of it early. */
static double waiter_radius_m(const struct waiter *waiter)
{
    const struct dispatch_rules *rules = &waiter->dispatch;
    double progress = fmin(1, waiter->searched_s / (0.8 * (double)rules->search_s));
    double widening_m = (double)MAX(0, rules->max_radius_m - rules->radius_m);
    return (double)rules->radius_m + widening_m * sqrt(progress);
}

static int64_t waiter_offers(const struct waiter *waiter)
{
    return waiter->dispatch.mode == DISPATCH_GRAB ? waiter->dispatch.grab_size : 1;
}

struct search_terms waiter_search(const struct waiter *waiter)
{
    return (struct search_terms){
        .point = waiter->pickup,
        .radius_m = waiter_radius_m(waiter),
        .limit = waiter_offers(waiter) + SPARE_CANDIDATES,
        .needs = waiter->needs,
        .offers = waiter->dispatch.mode == DISPATCH_GRAB ? OFFERS_ROOM : OFFERS_NONE,
        .excluded = waiter->excluded,
    };
}

/* `loads` counts each driver's offers in this round. A direct one counts for all there may be. */
static void waiter_choose(struct waiter *waiter, GHashTable *loads)
{
    int weight = waiter->dispatch.mode == DISPATCH_GRAB ? 1 : GRAB_OFFERS_MAX;
    int64_t wanted = waiter_offers(waiter);
    struct candidate *candidates = waiter->candidates.items;
    for (size_t i = 0; i < waiter->candidates.count && wanted > 0; i++) {
        int load = GPOINTER_TO_INT(g_hash_table_lookup(loads, candidates[i].id)) + weight;
        if (load > GRAB_OFFERS_MAX)
            continue;
        g_hash_table_insert(loads, (char *)candidates[i].id, GINT_TO_POINTER(load));
        candidates[i].chosen = true;
        wanted--;
    }
}

void match_nearest_first(struct waiter *waiters, size_t count)
{
    g_autoptr(GHashTable) loads = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        waiter_choose(&waiters[i], loads);
}
