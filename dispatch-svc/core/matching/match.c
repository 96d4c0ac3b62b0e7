/* This is where a driver is chosen. match_round(), at the bottom, first works out where each car
 * will be when its driver answers, and gives every candidate a cost in seconds. It then serves the
 * trips in passes:
 *
 *   1. A booking takes its reserved driver, and a trip from an airport or a taxi rank takes the
 *      driver who is next in the queue.
 *   2. Direct trips under the `assignment` policy are matched together, for the least total cost.
 *      Shared trips are then planned in groups: see groups.c. Offers that can wait are put off.
 *   3. The rest, oldest first, take their cheapest remaining cars: one under the `nearest` policy,
 *      and several for a grab or a bid.
 *   4. Trips that a driver holds already are reviewed: see held_trip.c.
 *
 * A driver has DRIVER_OFFERS_MAX offer slots. A direct offer fills them all, and a grab or a bid
 * fills one. */
#include "core/matching/match.h"

#include "base/geohash.h"
#include "core/matching/assignment.h"
#include "core/matching/candidates.h"
#include "core/matching/driver.h"
#include "core/matching/groups.h"
#include "core/matching/held_trip.h"

/* There is a shortage around a car if it is a candidate for riders in this many cells of the demand
 * map. Cells are counted and not riders, because a crowd at one door has the same few candidates
 * however many cars there are. */
enum { SHORTAGE_CELLS = 9 };

/* A drive to a pickup is long if it takes more than this share of the search time. */
static const double long_pickup_share = 0.4;

/* The longest that a put-off offer usually waits for the next round. */
static const double round_s = 1;

/* A car whose position is older than this is not taken to have driven on for any longer. */
static const double projected_age_most_s = 10;

enum pass { PASS_CALLED, PASS_ASSIGNMENT, PASS_NEAREST, PASS_REVIEW };

static enum pass trip_pass(const struct waiting_trip *trip)
{
    const struct candidate *first = trip->candidates.items;
    if (trip->holder)
        return PASS_REVIEW;
    if (trip->is_kept_for_reserved || (trip->candidates.count > 0 && first->is_queued))
        return PASS_CALLED;
    return waiting_trip_is_planned(trip) ? PASS_ASSIGNMENT : PASS_NEAREST;
}

/* A moving car is not where it last reported, and goes further while its driver thinks. By then it
 * may have passed the turning that made it look near. */
static const struct car *car_at_answer(const struct car *car, const struct dispatch_rules *rules,
                                       struct travel_model *travel, struct arena *arena)
{
    if (car->stops.count == 0 && !car->follows_advice)
        return car;
    double age_s = fmin(car->fix_age_s, projected_age_most_s);
    double ahead_s = age_s + driver_answer_s(&car->driver, rules);
    if (ahead_s == 0)
        return car;
    struct place next =
        car->stops.count ? ((const struct stop *)car->stops.items)->place : car->goal;
    struct progress progress =
        travel_advance(travel, car->place, next, ahead_s / rules->travel_factor);
    struct car *moved = ARENA_NEW(arena, struct car, 1);
    *moved = *car;
    moved->place = progress.place;
    moved->lead_s = fmax(0, progress.took_s * rules->travel_factor - age_s);
    return moved;
}

/* Returns the round's cars by their index. */
static const struct car **round_project_cars(const struct round *round, struct arena *arena)
{
    const struct car **cars = ARENA_NEW(arena, const struct car *, round->car_count);
    for (const struct waiting_trip *trip = round->trips; trip < round->trips + round->trip_count;
         trip++) {
        const struct candidate *candidates = trip->candidates.items;
        for (const struct candidate *at = candidates; at < candidates + trip->candidates.count;
             at++)
            if (!cars[at->car->index])
                cars[at->car->index] =
                    car_at_answer(at->car, &trip->dispatch, round->travel, arena);
    }
    return cars;
}

/* Returns how much extra driving it is worth to serve this trip instead of a new one. When cars are
 * short, serving strictly in order of arrival makes everybody wait longer, so the figure stays
 * small while the wait is ordinary. It then rises steeply, to twice the search time when the search
 * is about to end. */
static double trip_urgency_s(const struct waiting_trip *trip)
{
    double search_s = (double)trip->dispatch.search_s;
    double progress = fmax(0, waiting_trip_waited_s(trip)) / search_s;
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
           candidate->insertion.arrival_s > long_s && trip->searched_s < search_s - long_s;
}

/* Returns how long a car may still be on its ride for the trip to count on it. In a shortage,
 * counting on cars far ahead makes every rider queue, and all the more if offers cannot be put off.
 */
static double trip_horizon_s(const struct waiting_trip *trip, const int *wanting_cells)
{
    const struct candidate *candidates = trip->candidates.items;
    bool is_short = false;
    for (size_t i = 0; i < trip->candidates.count; i++)
        is_short |= wanting_cells[candidates[i].car->index] >= SHORTAGE_CELLS;
    if (trip->product != PRODUCT_RIDE || !is_short)
        return INFINITY;
    if (trip->dispatch.planning_s == 0)
        return (double)trip->dispatch.offer_s;
    return waiting_trip_can_wait(trip) ? (double)trip->dispatch.next_trip_s / 2 : INFINITY;
}

/* Lists the cars that the trip may be assigned. The list is empty if another pass serves the
 * trip. */
static struct assignment_row trip_assignment_row(const struct waiting_trip *trip,
                                                 const int *wanting_cells, const int *slots_used,
                                                 struct arena *arena)
{
    const struct candidate *candidates = trip->candidates.items;
    size_t count = trip_pass(trip) == PASS_ASSIGNMENT ? trip->candidates.count : 0;
    struct option *options = ARENA_NEW(arena, struct option, count);
    struct assignment_row row = { options };
    double horizon_s = trip_horizon_s(trip, wanting_cells);
    for (const struct candidate *at = candidates; at < candidates + count; at++)
        if (at->feasible && !slots_used[at->car->index] && at->insertion.notice_s <= horizon_s &&
            !trip_passes_over(trip, at, wanting_cells))
            options[row.count++] = (struct option){ at->car->index, at->insertion.cost_s };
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

/* The car stays spoken for in this round. An offer is not put off if a car that is held up could
 * soon make a pooled rider's promise impossible. */
static void trip_put_off_offer(const struct waiting_trip *trip, struct travel_model *travel)
{
    struct candidate *chosen = waiting_trip_chosen(trip);
    double answered_s = (double)trip->dispatch.offer_s + round_s;
    if (!chosen || chosen->insertion.notice_s <= answered_s || !waiting_trip_can_wait(trip))
        return;
    double due_s = waiting_trip_promises(trip, travel).pickup.due_s;
    chosen->chosen =
        trip->product == PRODUCT_POOL && chosen->insertion.arrival_s + 2 * answered_s > due_s;
}

void match_round(const struct round *round)
{
    auto_arena arena = { 0 };
    struct waiting_trip *trips = round->trips, *end = trips + round->trip_count;
    const struct car **cars = round_project_cars(round, &arena);
    int *slots_used = ARENA_NEW(&arena, int, round->car_count);
    for (struct waiting_trip *trip = trips; trip < end; trip++)
        waiting_trip_cost_candidates(trip, cars, round->travel);
    for (struct waiting_trip *trip = trips; trip < end; trip++)
        if (trip_pass(trip) == PASS_CALLED)
            trip_take_nearest(trip, slots_used);
    round_assign(round, slots_used, &arena);
    round_plan_groups(round, cars, slots_used);
    for (struct waiting_trip *trip = trips; trip < end; trip++)
        if (trip_pass(trip) == PASS_NEAREST)
            trip_take_nearest(trip, slots_used);
        else
            trip_put_off_offer(trip, round->travel);
    for (struct waiting_trip *trip = trips; trip < end; trip++)
        if (trip_pass(trip) == PASS_REVIEW)
            held_trip_review(trip, cars, slots_used, round->travel);
}
