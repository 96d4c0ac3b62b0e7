/* This is where a driver is chosen. match_round(), at the bottom, first gives every candidate car a
 * cost in seconds, and then serves the trips in three passes:
 *
 *   1. A trip from an airport or a taxi rank takes the driver who is next in the queue.
 *   2. Direct trips under the `assignment` policy are matched together, for the least total cost.
 *   3. The rest, oldest first, take their cheapest remaining cars: one under the `nearest` policy,
 *      and several for a grab or a bid.
 *
 * A driver has DRIVER_OFFERS_MAX offer slots. A direct offer fills them all, and a grab or a bid
 * fills one. */
#include "core/matching/match.h"

#include "base/geohash.h"
#include "core/matching/assignment.h"

/* There is a shortage around a car if it is a candidate for riders in this many cells of the demand
 * map. Cells are counted and not riders, because a crowd at one door has the same few candidates
 * however many cars there are. */
enum { SHORTAGE_CELLS = 9 };

/* A drive to a pickup is long if it takes more than this share of the search time. */
static const double long_pickup_share = 0.4;

static bool trip_is_queued(const struct waiting_trip *trip)
{
    return trip->candidates.count > 0 &&
           ((const struct candidate *)trip->candidates.items)->is_queued;
}

static bool trip_uses_assignment(const struct waiting_trip *trip)
{
    return !trip_is_queued(trip) && trip->dispatch.mode == DISPATCH_DIRECT &&
           trip->dispatch.policy == POLICY_ASSIGNMENT;
}

/* Returns how much extra driving it is worth to serve this trip instead of a new one. When cars are
 * short, serving strictly in order of arrival makes everybody wait longer, so the figure stays
 * small while the wait is ordinary. It then rises steeply, to twice the search time when the search
 * is about to end. */
static double trip_urgency_s(const struct waiting_trip *trip)
{
    double search_s = (double)trip->dispatch.search_s;
    double waited_s = trip->product == PRODUCT_DELIVERY ? -trip->ready_s : trip->searched_s;
    double progress = fmax(0, waited_s) / search_s;
    return 2 * search_s * fmin(progress, pow(progress, 12));
}

/* Whether the trip leaves a distant car to others. In a shortage the car will soon have a rider
 * close by, and a long drive to a pickup would only make the shortage worse. Once the search has no
 * more time left than such a drive takes, the trip accepts any car. */
static bool trip_passes_over(const struct waiting_trip *trip, const struct candidate *candidate,
                             const int *wanting_cells)
{
    double search_s = (double)trip->dispatch.search_s, long_s = long_pickup_share * search_s;
    return trip->product == PRODUCT_RIDE && !trip->has_enough_cars &&
           wanting_cells[candidate->car->index] >= SHORTAGE_CELLS &&
           candidate->insertion.cost_s > long_s && trip->searched_s < search_s - long_s;
}

/* Lists the cars that the trip may be assigned. The list is empty if another pass serves the
 * trip. */
static struct assignment_row trip_assignment_row(const struct waiting_trip *trip,
                                                 const int *wanting_cells, const int *slots_used,
                                                 struct arena *arena)
{
    const struct candidate *candidates = trip->candidates.items;
    struct option *options = ARENA_NEW(arena, struct option, trip->candidates.count);
    struct assignment_row row = { options };
    for (size_t i = 0; i < trip->candidates.count && trip_uses_assignment(trip); i++)
        if (candidates[i].feasible && !slots_used[candidates[i].car->index] &&
            !trip_passes_over(trip, &candidates[i], wanting_cells))
            options[row.count++] =
                (struct option){ candidates[i].car->index, candidates[i].insertion.cost_s };
    return row;
}

/* Counts, for each car, the cells in which it is a candidate for a ride. */
static int *round_count_wanting_cells(const struct round *round, struct arena *arena)
{
    int *wanting_cells = ARENA_NEW(arena, int, round->car_count);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    for (const struct waiting_trip *trip = round->trips; trip < round->trips + round->trip_count;
         trip++) {
        const struct candidate *candidates = trip->candidates.items;
        size_t cell = geohash_encode(trip->pickup.point, MAP_PRECISION).bits;
        for (size_t i = 0; i < trip->candidates.count && trip->product == PRODUCT_RIDE; i++) {
            size_t car = candidates[i].car->index;
            wanting_cells[car] += g_hash_table_add(counted, GSIZE_TO_POINTER(cell << 32 | car));
        }
    }
    return wanting_cells;
}

static void round_assign(const struct round *round, int *slots_used, struct arena *arena)
{
    struct assignment_row *rows = ARENA_NEW(arena, struct assignment_row, round->trip_count);
    const int *wanting_cells = round_count_wanting_cells(round, arena);
    double highest_cost_s = 0;
    for (size_t i = 0; i < round->trip_count; i++) {
        rows[i] = trip_assignment_row(&round->trips[i], wanting_cells, slots_used, arena);
        for (size_t j = 0; j < rows[i].count; j++)
            highest_cost_s = fmax(highest_cost_s, rows[i].options[j].cost);
    }
    /* Going unmatched costs more than any option, so that no trip is left waiting beside a car that
     * nobody else wants. */
    for (size_t i = 0; i < round->trip_count; i++)
        rows[i].unmatched_cost = highest_cost_s + 1 + trip_urgency_s(&round->trips[i]);
    assignment_solve(rows, round->trip_count, round->car_count);

    for (size_t i = 0; i < round->trip_count; i++) {
        if (!rows[i].taken)
            continue;
        struct candidate *candidate = round->trips[i].candidates.items;
        while (!candidate->feasible || candidate->car->index != rows[i].taken->column)
            candidate++;
        candidate->chosen = true;
        slots_used[candidate->car->index] = DRIVER_OFFERS_MAX;
    }
}

/* Returns the cheapest candidate who is not yet chosen and has enough free slots, or NULL. */
static struct candidate *trip_nearest_candidate(const struct waiting_trip *trip,
                                                const int *slots_used, int slots)
{
    struct candidate *candidates = trip->candidates.items;
    struct candidate *best = NULL;
    for (struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        if (at->feasible && !at->chosen &&
            slots_used[at->car->index] + slots <= DRIVER_OFFERS_MAX &&
            (!best || at->insertion.cost_s < best->insertion.cost_s))
            best = at;
    return best;
}

static void trip_take_nearest(const struct waiting_trip *trip, int *slots_used)
{
    int slots = (int)waiting_trip_offer_slots(trip);
    for (int64_t wanted = waiting_trip_offer_count(trip); wanted > 0; wanted--) {
        struct candidate *nearest = trip_nearest_candidate(trip, slots_used, slots);
        if (!nearest)
            return;
        nearest->chosen = true;
        slots_used[nearest->car->index] += slots;
    }
}

void match_round(const struct round *round)
{
    auto_arena arena = { 0 };
    int *slots_used = ARENA_NEW(&arena, int, round->car_count);
    for (size_t i = 0; i < round->trip_count; i++)
        waiting_trip_cost_candidates(&round->trips[i], round->travel);
    for (size_t i = 0; i < round->trip_count; i++)
        if (trip_is_queued(&round->trips[i]))
            trip_take_nearest(&round->trips[i], slots_used);
    round_assign(round, slots_used, &arena);
    for (size_t i = 0; i < round->trip_count; i++)
        if (!trip_uses_assignment(&round->trips[i]) && !trip_is_queued(&round->trips[i]))
            trip_take_nearest(&round->trips[i], slots_used);
}
