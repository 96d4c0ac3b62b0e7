/* Writes which drivers were chosen for a trip, and works out the reason to give for each. */
#include "matching/proposal.h"

#include "core/matching/driver.h"

/* How many candidates could have taken the trip, and which of them could have come first. */
struct candidate_summary {
    int count;
    const struct candidate *soonest;
};

static struct candidate_summary trip_summarise_candidates(const struct waiting_trip *trip,
                                                          const struct candidate *chosen)
{
    const struct candidate *candidates = trip->candidates.items;
    struct candidate_summary summary = { 0, chosen };
    for (const struct candidate *at = candidates; at < candidates + trip->candidates.count; at++) {
        summary.count += at->feasible;
        if (at->feasible && at->insertion.arrival_s < summary.soonest->insertion.arrival_s)
            summary.soonest = at;
    }
    return summary;
}

/* Says why an empty car was chosen over a sooner one. If that one cost no more, another trip had
 * the better use for it. */
static const char *preference_reason(const struct waiting_trip *trip,
                                     const struct candidate *chosen,
                                     const struct candidate *soonest)
{
    if (!waiting_trip_is_planned(trip))
        return "nearest_left";
    if (soonest->insertion.cost_s <= chosen->insertion.cost_s || candidate_joins(soonest, trip))
        return "best_overall";
    const struct driver *one = &chosen->car->driver, *other = &soonest->car->driver;
    double surer_s =
        driver_asking_s(other, &trip->dispatch) - driver_asking_s(one, &trip->dispatch);
    double later_s = chosen->insertion.arrival_s - soonest->insertion.arrival_s;
    return 2 * surer_s > later_s ? "likelier_to_accept" : "waited_longest";
}

static const char *choice_reason(const struct waiting_trip *trip, const struct candidate *chosen,
                                 const struct candidate *soonest)
{
    if (trip->is_kept_for_reserved)
        return "booked";
    if (chosen->is_queued)
        return "queue";
    if (trip->dispatch.mode != DISPATCH_DIRECT)
        return trip->dispatch.mode == DISPATCH_BID ? "bid" : "first_to_accept";
    if (chosen->car->stops.count > 0)
        return trip->product == PRODUCT_RIDE ? "next_trip" : "on_the_way";
    return chosen == soonest ? "nearest" : preference_reason(trip, chosen, soonest);
}

static json_t *insertion_json(const struct candidate *chosen)
{
    if (chosen->car->stops.count == 0)
        return NULL;
    return json_pack("{s:I, s:i, s:i}", "stops_version", (json_int_t)chosen->car->stops_version,
                     "pickup_index", (int)chosen->insertion.pickup_index, "dropoff_index",
                     (int)chosen->insertion.dropoff_index);
}

static json_t *choice_json(const struct waiting_trip *trip, const struct candidate *chosen,
                           enum travel_source source)
{
    struct candidate_summary summary = trip_summarise_candidates(trip, chosen);
    json_t *match = json_pack(
        "{s:s, s:I, s:I, s:i, s:s}", "reason", choice_reason(trip, chosen, summary.soonest),
        "pickup_eta_s", (json_int_t)ceil(chosen->insertion.arrival_s), "nearest_eta_s",
        (json_int_t)ceil(summary.soonest->insertion.arrival_s), "candidates", summary.count,
        "travel", travel_sources[trip->is_timed_by_map ? SOURCE_MAP : source]);
    return json_pack("{s:s, s:f, s:o, s:o*}", "id", chosen->car->id, "distance_m",
                     chosen->distance_m, "match", match, "placing", insertion_json(chosen));
}

/* json_real() makes nothing of NAN, so an unknown arrival is left out. */
static json_t *verdict_json(const struct waiting_trip *trip)
{
    return json_pack("{s:s, s:I, s:o*, s:b}", "trip_id", trip->id, "version",
                     (json_int_t)trip->version, "arrival_s", json_real(trip->verdict.arrival_s),
                     "give_up", trip->verdict.is_given_up);
}

json_t *proposal_json(const struct waiting_trip *trip, enum travel_source source)
{
    if (trip->holder)
        return verdict_json(trip);
    const struct candidate *candidates = trip->candidates.items;
    json_auto_t *drivers = json_array();
    for (size_t i = 0; i < trip->candidates.count; i++)
        if (candidates[i].chosen)
            json_array_append_new(drivers, choice_json(trip, &candidates[i], source));
    if (json_array_size(drivers) > 0)
        return json_pack("{s:s, s:O}", "trip_id", trip->id, "drivers", drivers);
    return trip->pause_s >= 1
               ? json_pack("{s:s, s:f}", "trip_id", trip->id, "pause_s", trip->pause_s)
               : NULL;
}
