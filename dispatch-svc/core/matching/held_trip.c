/* Works out when a held trip's driver will now arrive, and gives the trip up only if that is late
 * and another car would be much sooner. Lateness alone is no reason, as the rider might then get no
 * car at all. A rider who took a bid keeps the driver and the fare that they chose. */
#include "core/matching/held_trip.h"

/* Both are in seconds of driving, and so are multiplied by the city's travel factor. */
static const double tolerated_late_s = 60, worthwhile_gain_s = 60;

static struct insertion holder_approach(const struct waiting_trip *trip, struct car car,
                                        struct travel_model *travel)
{
    const struct stop *stops = car.stops.items;
    size_t before = 0;
    while (before < car.stops.count && strcmp(stops[before].trip_id, trip->id) != 0)
        before++;
    car.stops.count = before;
    struct new_trip new_trip = waiting_trip_promises(trip, travel);
    return itinerary_append(&car, &new_trip);
}

static const struct candidate *trip_soonest_other(const struct waiting_trip *trip,
                                                  const int *slots_used)
{
    const struct candidate *candidates = trip->candidates.items, *soonest = NULL;
    for (const struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        if (at->feasible && !slots_used[at->car->index] && strcmp(at->car->id, trip->holder) != 0 &&
            (!soonest || at->insertion.arrival_s < soonest->insertion.arrival_s))
            soonest = at;
    return soonest;
}

static bool trip_is_late_at(const struct waiting_trip *trip, double arrival_s)
{
    return arrival_s > trip->promised_s + tolerated_late_s * trip->dispatch.travel_factor;
}

/* A ride that has overrun, even at its very drop-off, is taken to overrun by as much again. */
static bool trip_is_better_off(const struct waiting_trip *trip, const struct insertion *approach,
                               const struct candidate *other)
{
    double overrun_s = approach->pickup_index > 0 ? fmax(0, -trip->promised_s) : 0;
    double other_s = other->insertion.arrival_s + (double)trip->dispatch.offer_s;
    return trip_is_late_at(trip, approach->arrival_s) &&
           approach->arrival_s + overrun_s >
               other_s + worthwhile_gain_s * trip->dispatch.travel_factor;
}

void held_trip_review(struct waiting_trip *trip, const struct car *const *cars, int *slots_used,
                      struct travel_model *travel)
{
    const struct candidate *holder = waiting_trip_candidate(trip, trip->holder);
    const struct candidate *other =
        trip->dispatch.mode == DISPATCH_BID ? NULL : trip_soonest_other(trip, slots_used);
    if (holder) {
        struct insertion approach = holder_approach(trip, *cars[holder->car->index], travel);
        trip->verdict =
            (struct held_verdict){ approach.arrival_s,
                                   other && trip_is_better_off(trip, &approach, other) };
    } else {
        /* Any car is better than one that is overdue and cannot be found. */
        trip->verdict = (struct held_verdict){ NAN, other && trip_is_late_at(trip, 0) };
    }
    if (trip->verdict.is_given_up)
        slots_used[other->car->index] = DRIVER_OFFERS_MAX;
}
