/* Words who was chosen, and why. */
#include "matching/proposal.h"

/* Among the candidates who could have taken the trip. */
struct field_of_cars {
    int count;
    double soonest_s;
};

static struct field_of_cars waiter_field(const struct waiter *waiter)
{
    const struct candidate *candidates = waiter->candidates.items;
    struct field_of_cars field = { 0, INFINITY };
    for (size_t i = 0; i < waiter->candidates.count; i++)
        if (candidates[i].feasible)
            field =
                (struct field_of_cars){ field.count + 1,
                                        fmin(field.soonest_s, candidates[i].insertion.arrival_s) };
    return field;
}

static const char *choice_reason(const struct waiter *waiter, const struct candidate *chosen,
                                 struct field_of_cars field)
{
    if (chosen->is_queued)
        return "queue";
    if (waiter->dispatch.mode != DISPATCH_DIRECT)
        return waiter->dispatch.mode == DISPATCH_BID ? "bid" : "first_to_accept";
    if (chosen->car->stops.count > 0)
        return "on_the_way";
    if (chosen->insertion.arrival_s <= field.soonest_s)
        return "nearest";
    return waiter->dispatch.policy == POLICY_NEAREST ? "nearest_left" : "best_overall";
}

static json_t *insertion_json(const struct candidate *chosen)
{
    if (chosen->car->stops.count == 0)
        return NULL;
    return json_pack("{s:I, s:i, s:i}", "stops_version", (json_int_t)chosen->car->stops_version,
                     "pickup_index", (int)chosen->insertion.pickup_index, "dropoff_index",
                     (int)chosen->insertion.dropoff_index);
}

static json_t *choice_json(const struct waiter *waiter, const struct candidate *chosen,
                           bool by_road)
{
    struct field_of_cars field = waiter_field(waiter);
    json_t *match =
        json_pack("{s:s, s:I, s:I, s:i, s:s}", "reason", choice_reason(waiter, chosen, field),
                  "pickup_eta_s", (json_int_t)ceil(chosen->insertion.arrival_s), "nearest_eta_s",
                  (json_int_t)ceil(field.soonest_s), "candidates", field.count, "travel",
                  by_road ? "osrm" : "estimate");
    return json_pack("{s:s, s:f, s:o, s:o*}", "id", chosen->car->id, "distance_m",
                     chosen->distance_m, "match", match, "placing", insertion_json(chosen));
}

json_t *proposal_json(const struct waiter *waiter, bool by_road)
{
    const struct candidate *candidates = waiter->candidates.items;
    json_auto_t *drivers = json_array();
    for (size_t i = 0; i < waiter->candidates.count; i++)
        if (candidates[i].chosen)
            json_array_append_new(drivers, choice_json(waiter, &candidates[i], by_road));
    if (json_array_size(drivers) > 0)
        return json_pack("{s:s, s:O}", "trip_id", waiter->id, "drivers", drivers);
    return waiter->pause_s >= 1
               ? json_pack("{s:s, s:f}", "trip_id", waiter->id, "pause_s", waiter->pause_s)
               : NULL;
}
