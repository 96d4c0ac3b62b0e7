/* Works out when a held trip's driver will now arrive, and gives the trip up only if that is late
 * and another car would be much sooner. Lateness alone is no reason, as the rider might then get no
 * car at all. A rider who took a bid keeps the driver and the fare that they chose. */
#include "core/matching/held_trip.h"

/* Both are in seconds of driving, and so are multiplied by the city's travel factor. */
static const double tolerated_late_s = 60, worthwhile_gain_s = 60;

static double holder_arrival_s(const struct waiting_trip *trip, struct car car,
                               struct travel_model *travel)
{
    const struct stop *stops = car.stops.items;
    size_t before = 0;
    while (before < car.stops.count && strcmp(stops[before].trip_id, trip->id) != 0)
        before++;
    car.stops.count = before;
    struct new_trip new_trip = waiting_trip_promises(trip, travel);
    return itinerary_append(&car, &new_trip).arrival_s;
}

static double trip_soonest_other_s(const struct waiting_trip *trip, const int *is_taken)
{
    const struct candidate *candidates = trip->candidates.items;
    double soonest_s = INFINITY;
    for (const struct candidate *at = candidates; at < candidates + trip->candidates.count; at++)
        if (at->feasible && !is_taken[at->car->index] && strcmp(at->car->id, trip->holder) != 0)
            soonest_s = fmin(soonest_s, at->insertion.arrival_s);
    return soonest_s;
}

void held_trip_review(struct waiting_trip *trip, const struct car *cars, const int *is_taken,
                      struct travel_model *travel)
{
    const struct candidate *holder = waiting_trip_candidate(trip, trip->holder);
    trip->verdict = (struct held_verdict){ NAN };
    if (!holder)
        return;
    double arrival_s = holder_arrival_s(trip, cars[holder->car->index], travel);
    double factor = trip->dispatch.travel_factor;
    bool is_late = arrival_s > trip->promised_s + tolerated_late_s * factor;
    bool has_better = trip_soonest_other_s(trip, is_taken) + (double)trip->dispatch.offer_s +
                          worthwhile_gain_s * factor <
                      arrival_s;
    bool was_chosen = trip->dispatch.mode == DISPATCH_BID;
    trip->verdict = (struct held_verdict){ arrival_s, is_late && has_better && !was_chosen };
}
