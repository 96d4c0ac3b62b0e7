/* Gives each candidate a cost in seconds, and rules out those that cannot take the trip, do not
 * want it, or need not leave for it yet. */
#include "core/matching/candidates.h"

#include "core/matching/driver.h"

/* An ordinary ride can only follow another that is under way and nearly over. */
static bool trip_fit_next(const struct waiting_trip *trip, const struct new_trip *new_trip,
                          const struct car *car, struct insertion *insertion)
{
    *insertion = itinerary_append(car, new_trip);
    return car->stops.count == 1 && waiting_trip_can_be_next(trip) &&
           insertion->notice_s <= (double)trip->dispatch.next_trip_s;
}

static bool trip_fit_stops(const struct waiting_trip *trip, const struct new_trip *new_trip,
                           const struct car *car, struct insertion *insertion)
{
    if (car->stops.count == 0) {
        *insertion = itinerary_append(car, new_trip);
        return true;
    }
    if (trip->product == PRODUCT_RIDE)
        return trip_fit_next(trip, new_trip, car, insertion) && car->product == PRODUCT_RIDE;
    return car->product == trip->product && itinerary_insert(car, new_trip, insertion);
}

bool waiting_trip_fit(const struct waiting_trip *trip, const struct new_trip *new_trip,
                      const struct car *car, struct insertion *insertion)
{
    if (!trip_fit_stops(trip, new_trip, car, insertion))
        return false;
    if (waiting_trip_is_planned(trip))
        insertion->cost_s += driver_asking_s(&car->driver, &trip->dispatch);
    if (waiting_trip_is_planned(trip) && car->stops.count == 0)
        insertion->cost_s -= driver_seniority_s(&car->driver, &trip->dispatch);
    return insertion->arrival_s <= trip->patience_s;
}

bool waiting_trip_is_wanted(const struct waiting_trip *trip, const struct car *car,
                            const struct insertion *insertion, struct travel_model *travel)
{
    if (!car->driver.is_going_home && !car->driver.booking.trip_id)
        return true;
    const struct stop *stops = car->stops.items;
    size_t count = car->stops.count;
    struct place last = count > 0 ? stops[count - 1].place : car->place;
    bool starts_last = insertion->pickup_index == count,
         ends_last = insertion->dropoff_index > count;
    struct errand errand = { trip->id,
                             last,
                             starts_last ? trip->pickup : last,
                             ends_last ? trip->dropoff : last,
                             !ends_last && insertion->added_s > trip->duration_s / 2,
                             insertion->ends_s };
    return driver_wants(&car->driver, &errand, &trip->dispatch, travel);
}

/* Returns the soonest feasible car that would come for this trip alone, or NULL. */
static const struct candidate *trip_soonest_alone(const struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items, *soonest = NULL;
    for (const struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        if (at->feasible && !candidate_joins(at, trip) &&
            (!soonest || at->insertion.arrival_s < soonest->insertion.arrival_s))
            soonest = at;
    return soonest;
}

/* Rules out cars that would come for this trip alone until the soonest of them must leave to meet
 * the food or the booked time, so that no driver stands waiting at the pickup. Until then a shared
 * car may take the trip, but only if that is cheaper than the soonest of them. Returns the slack.
 */
static double trip_hold_until_due(struct waiting_trip *trip)
{
    struct candidate *candidates = trip->candidates.items;
    const struct candidate *soonest = trip_soonest_alone(trip);
    if (!soonest)
        return waiting_trip_slack_s(trip, 0);
    double slack_s = soonest->is_queued ? waiting_trip_queue_slack_s(trip, soonest->car)
                                        : waiting_trip_slack_s(trip, soonest->insertion.arrival_s);
    for (struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        at->feasible &= slack_s <= 0 || (candidate_joins(at, trip) &&
                                         at->insertion.cost_s < soonest->insertion.cost_s);
    return slack_s;
}

/* A queue has asked already whether its driver wants the trip. */
static void candidate_cost(struct candidate *candidate, const struct waiting_trip *trip,
                           const struct new_trip *new_trip, const struct car *car)
{
    bool fits = waiting_trip_fit(trip, new_trip, car, &candidate->insertion);
    candidate->chosen = false;
    candidate->is_unwilling =
        fits && !candidate->is_queued &&
        !waiting_trip_is_wanted(trip, car, &candidate->insertion, new_trip->travel);
    candidate->feasible = fits && !candidate->is_unwilling;
}

/* Whether a booking can go on waiting for its reserved driver. One who is not free yet is waited
 * for only while another car could still be sent in time. */
static bool trip_counts_on(const struct waiting_trip *trip, const struct candidate *reserved)
{
    const struct candidate *other = trip_soonest_alone(trip);
    double other_s = other ? other->insertion.arrival_s + (double)trip->dispatch.search_s / 2 : 0;
    return reserved->insertion.arrival_s <= trip->ready_s &&
           (reserved->feasible || other_s < trip->ready_s);
}

/* Rules out every other car for as long as that holds. After that the reserved driver is a
 * candidate like the rest. */
static void trip_keep_for_reserved(struct waiting_trip *trip)
{
    struct candidate *candidates = trip->candidates.items;
    const struct candidate *reserved = waiting_trip_candidate(trip, trip->reserved);
    trip->is_kept_for_reserved = reserved && trip_counts_on(trip, reserved);
    for (struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        at->feasible &= at == reserved || !trip->is_kept_for_reserved;
}

void waiting_trip_cost_candidates(struct waiting_trip *trip, const struct car *const *cars,
                                  struct travel_model *travel)
{
    struct new_trip new_trip = waiting_trip_promises(trip, travel);
    struct candidate *candidates = trip->candidates.items;
    size_t off_map_before = travel->off_map_count;
    for (struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        candidate_cost(at, trip, &new_trip, cars[at->car->index]);
    trip->is_timed_by_map = travel->off_map_count == off_map_before;
    trip_keep_for_reserved(trip);
    /* The pause is half the slack, because a car that drives away uses the slack up twice as fast
     * as the clock does. A car that takes other work may use it all at once, so the pause is also
     * at most a fifth of the search time. */
    trip->pause_s = fmin(trip_hold_until_due(trip) / 2, (double)trip->dispatch.search_s / 5);
}
