/* Writes which drivers were chosen for a trip, and works out the reason to give for each. */
#include "matching/proposal.h"

/* How many candidates could have taken the trip, and how soon the first of them could have come. */
struct candidate_summary {
    int count;
    double soonest_s;
};

static struct candidate_summary trip_summarise_candidates(const struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    struct candidate_summary summary = { 0, INFINITY };
    for (size_t i = 0; i < trip->candidates.count; i++)
        if (candidates[i].feasible)
            summary = (struct candidate_summary){
                summary.count + 1, fmin(summary.soonest_s, candidates[i].insertion.arrival_s)
            };
    return summary;
}

static const char *choice_reason(const struct waiting_trip *trip, const struct candidate *chosen,
                                 struct candidate_summary summary)
{
    if (chosen->is_queued)
        return "queue";
    if (trip->dispatch.mode != DISPATCH_DIRECT)
        return trip->dispatch.mode == DISPATCH_BID ? "bid" : "first_to_accept";
    if (chosen->car->stops.count > 0)
        return "on_the_way";
    if (chosen->insertion.arrival_s <= summary.soonest_s)
        return "nearest";
    return trip->dispatch.policy == POLICY_NEAREST ? "nearest_left" : "best_overall";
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
    struct candidate_summary summary = trip_summarise_candidates(trip);
    json_t *match =
        json_pack("{s:s, s:I, s:I, s:i, s:s}", "reason", choice_reason(trip, chosen, summary),
                  "pickup_eta_s", (json_int_t)ceil(chosen->insertion.arrival_s), "nearest_eta_s",
                  (json_int_t)ceil(summary.soonest_s), "candidates", summary.count, "travel",
                  travel_sources[trip->is_timed_by_map ? SOURCE_MAP : source]);
    return json_pack("{s:s, s:f, s:o, s:o*}", "id", chosen->car->id, "distance_m",
                     chosen->distance_m, "match", match, "placing", insertion_json(chosen));
}

json_t *proposal_json(const struct waiting_trip *trip, enum travel_source source)
{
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
