/* First the queues, then one assignment over all the waiters who want it, and then nearest-first
 * for the rest. */
#include "core/matching/match.h"

#include "base/geohash.h"
#include "core/matching/assignment.h"

/* A shortage is riders in this many cells of the demand map who all have one car for a candidate.
 * A crowd at one door is none: it has the same few candidates however many cars there are. */
enum { SHORTAGE_CELLS = 9 };

/* As a share of the search. */
static const double long_fetch = 0.4;

static bool waiter_is_queued(const struct waiter *waiter)
{
    return waiter->candidates.count > 0 &&
           ((const struct candidate *)waiter->candidates.items)->is_queued;
}

static bool waiter_is_assigned(const struct waiter *waiter)
{
    return !waiter_is_queued(waiter) && waiter->dispatch.mode == DISPATCH_DIRECT &&
           waiter->dispatch.policy == POLICY_ASSIGNMENT;
}

/* The extra driving that is worth doing to serve this waiter and not a newcomer. When cars are
 * short, serving in order of arrival makes everybody wait, so it stays small while the wait is
 * ordinary. It is twice the whole search by the search's end. */
static double waiter_urgency_s(const struct waiter *waiter)
{
    double search_s = (double)waiter->dispatch.search_s;
    double waited_s = waiter->product == PRODUCT_DELIVERY ? -waiter->ready_s : waiter->searched_s;
    double progress = fmax(0, waited_s) / search_s;
    return 2 * search_s * fmin(progress, pow(progress, 12));
}

/* A car that is wanted from all over will soon have a rider close by, and a long drive to fetch one
 * would only deepen the shortage. Once the search has only that drive left, anything goes. */
static bool waiter_spares(const struct waiter *waiter, const struct candidate *candidate,
                          const int *suitors)
{
    double search_s = (double)waiter->dispatch.search_s, long_s = long_fetch * search_s;
    return waiter->product == PRODUCT_RIDE && !waiter->has_cars_enough &&
           suitors[candidate->car->index] >= SHORTAGE_CELLS &&
           candidate->insertion.cost_s > long_s && waiter->searched_s < search_s - long_s;
}

static struct assignment_row waiter_row(const struct waiter *waiter, const int *suitors,
                                        const int *loads, struct arena *arena)
{
    const struct candidate *candidates = waiter->candidates.items;
    struct option *options = ARENA_NEW(arena, struct option, waiter->candidates.count);
    struct assignment_row row = { options };
    for (size_t i = 0; i < waiter->candidates.count && waiter_is_assigned(waiter); i++)
        if (candidates[i].feasible && !loads[candidates[i].car->index] &&
            !waiter_spares(waiter, &candidates[i], suitors))
            options[row.count++] =
                (struct option){ candidates[i].car->index, candidates[i].insertion.cost_s };
    return row;
}

/* For each car, from how many cells it is wanted for a ride. */
static int *round_suitors(const struct round *round, struct arena *arena)
{
    int *suitors = ARENA_NEW(arena, int, round->car_count);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (const struct waiter *waiter = round->waiters;
         waiter < round->waiters + round->waiter_count; waiter++) {
        const struct candidate *candidates = waiter->candidates.items;
        size_t cell = geohash_encode(waiter->pickup.point, MAP_PRECISION).bits;
        for (size_t i = 0; i < waiter->candidates.count && waiter->product == PRODUCT_RIDE; i++) {
            size_t car = candidates[i].car->index;
            suitors[car] += g_hash_table_add(counted, GSIZE_TO_POINTER(cell << 32 | car));
        }
    }
    return suitors;
}

static void round_assign(const struct round *round, int *loads, struct arena *arena)
{
    struct assignment_row *rows = ARENA_NEW(arena, struct assignment_row, round->waiter_count);
    const int *suitors = round_suitors(round, arena);
    double dearest_s = 0;
    for (size_t i = 0; i < round->waiter_count; i++) {
        rows[i] = waiter_row(&round->waiters[i], suitors, loads, arena);
        for (size_t j = 0; j < rows[i].count; j++)
            dearest_s = fmax(dearest_s, rows[i].options[j].cost);
    }
    /* Above any option, so that nobody is left waiting beside a car that nobody else wants. */
    for (size_t i = 0; i < round->waiter_count; i++)
        rows[i].unmatched_cost = dearest_s + 1 + waiter_urgency_s(&round->waiters[i]);
    assignment_solve(rows, round->waiter_count, round->car_count);

    for (size_t i = 0; i < round->waiter_count; i++) {
        if (!rows[i].taken)
            continue;
        struct candidate *candidate = round->waiters[i].candidates.items;
        while (!candidate->feasible || candidate->car->index != rows[i].taken->column)
            candidate++;
        candidate->chosen = true;
        loads[candidate->car->index] = DRIVER_OFFERS_MAX;
    }
}

static struct candidate *waiter_nearest(const struct waiter *waiter, const int *loads, int weight)
{
    struct candidate *candidates = waiter->candidates.items;
    struct candidate *best = NULL;
    for (struct candidate *at = candidates; at < candidates + waiter->candidates.count; at++)
        if (at->feasible && !at->chosen && loads[at->car->index] + weight <= DRIVER_OFFERS_MAX &&
            (!best || at->insertion.cost_s < best->insertion.cost_s))
            best = at;
    return best;
}

static void waiter_take_nearest(const struct waiter *waiter, int *loads)
{
    int weight = (int)waiter_offer_room(waiter);
    for (int64_t wanted = waiter_offers(waiter); wanted > 0; wanted--) {
        struct candidate *nearest = waiter_nearest(waiter, loads, weight);
        if (!nearest)
            return;
        nearest->chosen = true;
        loads[nearest->car->index] += weight;
    }
}

void match_round(const struct round *round)
{
    auto_arena arena = { 0 };
    int *loads = ARENA_NEW(&arena, int, round->car_count);
    for (size_t i = 0; i < round->waiter_count; i++)
        waiter_weigh(&round->waiters[i], round->travel);
    for (size_t i = 0; i < round->waiter_count; i++)
        if (waiter_is_queued(&round->waiters[i]))
            waiter_take_nearest(&round->waiters[i], loads);
    round_assign(round, loads, &arena);
    for (size_t i = 0; i < round->waiter_count; i++)
        if (!waiter_is_assigned(&round->waiters[i]) && !waiter_is_queued(&round->waiters[i]))
            waiter_take_nearest(&round->waiters[i], loads);
}
