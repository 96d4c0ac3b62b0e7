/* The rules for one waiting trip: how far to search for cars, what its product promises, and when a
 * booked ride or an order is due to be offered. */
#include "core/matching/waiting_trip.h"

/* A search asks for spare candidates, in case other trips in the round take the nearest. It asks
 * for many shared cars, because most of them are going the wrong way. */
enum { SPARE_CANDIDATES = 11, SHARED_CANDIDATES = 64 };

/* How much the wait for the pickup counts against added driving. Riders mind it more than food
 * does. */
static const double wait_weights[] = { [PRODUCT_POOL] = 0.6, [PRODUCT_DELIVERY] = 0.2 };

/* The search widens quickly at first, and reaches its full radius with a fifth of its time to
 * spare. */
static double trip_radius_m(const struct waiting_trip *trip)
{
    const struct dispatch_rules *rules = &trip->dispatch;
    double progress = fmin(1, trip->searched_s / (0.8 * (double)rules->search_s));
    double widening_m = (double)MAX(0, rules->max_radius_m - rules->radius_m);
    return (double)rules->radius_m + widening_m * sqrt(progress);
}

bool waiting_trip_excludes(const struct waiting_trip *trip, const char *driver_id)
{
    for (size_t i = 0; i < trip->excluded.count; i++)
        if (strcmp(((const char **)trip->excluded.items)[i], driver_id) == 0)
            return true;
    return false;
}

int64_t waiting_trip_offer_count(const struct waiting_trip *trip)
{
    return trip->dispatch.mode == DISPATCH_DIRECT ? 1 : trip->dispatch.grab_size;
}

int64_t waiting_trip_offer_slots(const struct waiting_trip *trip)
{
    return trip->dispatch.mode == DISPATCH_DIRECT ? DRIVER_OFFERS_MAX : 1;
}

size_t waiting_trip_searches(const struct waiting_trip *trip,
                             struct search_terms searches[static TRIP_SEARCHES_MAX])
{
    bool is_broadcast = trip->dispatch.mode != DISPATCH_DIRECT;
    searches[0] = searches[1] = (struct search_terms){
        .point = trip->pickup.point,
        .radius_m = trip_radius_m(trip),
        .limit = waiting_trip_offer_count(trip) + SPARE_CANDIDATES,
        .needs = trip->needs,
        .offers = is_broadcast ? OFFERS_ROOM : OFFERS_NONE,
        .excluded = trip->excluded,
    };
    if (trip->deep_radius_m > 0) {
        searches[0].radius_m = fmin(searches[0].radius_m, trip->deep_radius_m);
        searches[0].limit = DEEP_SEARCH_CARS;
        return 1;
    }
    searches[1].joining = trip->product;
    searches[1].limit = SHARED_CANDIDATES;
    return trip->product == PRODUCT_RIDE ? 1 : 2;
}

struct new_trip waiting_trip_promises(const struct waiting_trip *trip, struct travel_model *travel)
{
    int64_t load = trip->needs.seats;
    struct new_trip new_trip = {
        .pickup = { trip->id, trip->pickup, load, trip->ready_s, trip->patience_s },
        .dropoff = { trip->id, trip->dropoff, -load, 0, INFINITY, INFINITY },
        .answer_s = (double)trip->dispatch.offer_s,
        .wait_weight = wait_weights[trip->product],
        .travel = travel,
        .travel_factor = trip->dispatch.travel_factor,
    };
    if (trip->product == PRODUCT_POOL) {
        new_trip.pickup.due_s =
            fmin(trip->patience_s, (double)trip->pool.wait_s - trip->searched_s);
        new_trip.dropoff.ride_s = trip->duration_s + (double)trip->pool.detour_s;
    } else if (trip->product == PRODUCT_DELIVERY) {
        new_trip.dropoff.due_s = trip->ready_s + (double)trip->delivery.freshness_s;
        new_trip.dropoff.load_max = trip->delivery.orders_max;
    }
    return new_trip;
}

/* Returns how long to wait before offering the trip to a car that is `drive_s` from the pickup; 0
 * or less if it is due. A rider minds lateness more than food does, so a booked ride is offered a
 * whole search time early. */
static double trip_slack_s(const struct waiting_trip *trip, double drive_s)
{
    if (trip->product == PRODUCT_RIDE)
        return trip->ready_s - drive_s - (double)trip->dispatch.search_s;
    if (trip->product == PRODUCT_DELIVERY && trip->dispatch.policy != POLICY_NEAREST)
        return trip->ready_s - drive_s - (double)trip->dispatch.offer_s;
    return 0;
}

/* The slack for the car at the head of a queue. It uses the estimate, since queues are served
 * before any other travel time is known. For a booked ride, the search time to spare already covers
 * the drive from the waiting area. */
static double trip_queue_slack_s(const struct waiting_trip *trip, const struct car *head)
{
    double drive_s = travel_estimate(head->place.point, trip->pickup.point).duration_s *
                     trip->dispatch.travel_factor;
    return trip_slack_s(trip, trip->product == PRODUCT_RIDE ? 0 : drive_s);
}

bool waiting_trip_is_due_for(const struct waiting_trip *trip, const struct car *head)
{
    return trip_queue_slack_s(trip, head) <= 0;
}

/* Rules out empty cars until the soonest of them must leave to meet the food or the booked time, so
 * that no driver stands waiting at the pickup. Until then a car with stops may take the trip, but
 * only if that is cheaper than the soonest empty car. Returns the slack. */
static double trip_hold_until_due(struct waiting_trip *trip)
{
    struct candidate *candidates = trip->candidates.items;
    double soonest_s = INFINITY;
    for (size_t i = 0; i < trip->candidates.count; i++)
        if (candidates[i].feasible && candidates[i].car->stops.count == 0)
            soonest_s = fmin(soonest_s, candidates[i].insertion.arrival_s);
    if (isinf(soonest_s))
        return trip_slack_s(trip, 0);
    double slack_s = candidates->is_queued ? trip_queue_slack_s(trip, candidates->car)
                                           : trip_slack_s(trip, soonest_s);
    for (size_t i = 0; i < trip->candidates.count && slack_s > 0; i++)
        candidates[i].feasible &=
            candidates[i].car->stops.count > 0 && candidates[i].insertion.cost_s < soonest_s;
    return slack_s;
}

void waiting_trip_cost_candidates(struct waiting_trip *trip, struct travel_model *travel)
{
    struct new_trip new_trip = waiting_trip_promises(trip, travel);
    struct candidate *candidates = trip->candidates.items;
    size_t off_map_before = travel->off_map_count;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        struct candidate *candidate = &candidates[i];
        candidate->chosen = false;
        if (candidate->car->stops.count > 0) {
            candidate->feasible =
                itinerary_insert(candidate->car, &new_trip, &candidate->insertion);
        } else {
            candidate->insertion = itinerary_start(candidate->car, &new_trip);
            candidate->feasible = candidate->insertion.arrival_s <= trip->patience_s;
        }
    }
    trip->is_timed_by_map = travel->off_map_count == off_map_before;
    /* The pause is half the slack, because a car that drives away uses the slack up twice as fast
     * as the clock does. A car that takes other work may use it all at once, so the pause is also
     * at most a fifth of the search time. */
    trip->pause_s = fmin(trip_hold_until_due(trip) / 2, (double)trip->dispatch.search_s / 5);
}

bool waiting_trip_deepen_search(struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    double soonest_s = INFINITY, furthest_m = 0;
    int64_t count = 0;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        if (candidates[i].is_shared || candidates[i].car->stops.count > 0)
            continue;
        soonest_s = fmin(soonest_s, candidates[i].insertion.arrival_s);
        furthest_m = fmax(furthest_m, candidates[i].distance_m);
        count++;
    }
    bool found_all = count < waiting_trip_offer_count(trip) + SPARE_CANDIDATES;
    if (found_all || !trip->is_timed_by_map || trip->pause_s > 0)
        return false;
    trip->deep_radius_m = travel_deep_radius_m(soonest_s, furthest_m);
    return trip->deep_radius_m > 0;
}
