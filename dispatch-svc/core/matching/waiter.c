/* The widening search, and what each product asks of a car. */
#include "core/matching/waiter.h"

/* Spares in case other waiters in the same round take the nearest. Of the cars that could be
 * shared, most are going the wrong way. */
enum { SPARE_CANDIDATES = 11, SHARED_CANDIDATES = 64 };

static const double wait_weights[] = { [PRODUCT_POOL] = 0.6, [PRODUCT_DELIVERY] = 0.2 };

/* The whole radius is reached with a fifth of the search to spare, and most of it early. */
static double waiter_radius_m(const struct waiter *waiter)
{
    const struct dispatch_rules *rules = &waiter->dispatch;
    double progress = fmin(1, waiter->searched_s / (0.8 * (double)rules->search_s));
    double widening_m = (double)MAX(0, rules->max_radius_m - rules->radius_m);
    return (double)rules->radius_m + widening_m * sqrt(progress);
}

bool waiter_excludes(const struct waiter *waiter, const char *driver_id)
{
    for (size_t i = 0; i < waiter->excluded.count; i++)
        if (strcmp(((const char **)waiter->excluded.items)[i], driver_id) == 0)
            return true;
    return false;
}

int64_t waiter_offers(const struct waiter *waiter)
{
    return waiter->dispatch.mode == DISPATCH_DIRECT ? 1 : waiter->dispatch.grab_size;
}

int64_t waiter_offer_room(const struct waiter *waiter)
{
    return waiter->dispatch.mode == DISPATCH_DIRECT ? DRIVER_OFFERS_MAX : 1;
}

size_t waiter_searches(const struct waiter *waiter,
                       struct search_terms searches[static WAITER_SEARCHES_MAX])
{
    bool grabbed = waiter->dispatch.mode != DISPATCH_DIRECT;
    searches[0] = searches[1] = (struct search_terms){
        .point = waiter->pickup.point,
        .radius_m = waiter_radius_m(waiter),
        .limit = waiter_offers(waiter) + SPARE_CANDIDATES,
        .needs = waiter->needs,
        .offers = grabbed ? OFFERS_ROOM : OFFERS_NONE,
        .excluded = waiter->excluded,
    };
    searches[1].joining = waiter->product;
    searches[1].limit = SHARED_CANDIDATES;
    return waiter->product == PRODUCT_RIDE ? 1 : 2;
}

static struct new_trip waiter_errand(const struct waiter *waiter, struct travel_model *travel)
{
    int64_t load = waiter->needs.seats;
    struct new_trip new_trip = {
        .pickup = { waiter->id, waiter->pickup, load, waiter->ready_s, waiter->patience_s },
        .dropoff = { waiter->id, waiter->dropoff, -load, 0, INFINITY, INFINITY },
        .answer_s = (double)waiter->dispatch.offer_s,
        .wait_weight = wait_weights[waiter->product],
        .travel = travel,
        .travel_factor = waiter->dispatch.travel_factor,
    };
    if (waiter->product == PRODUCT_POOL) {
        new_trip.pickup.due_s =
            fmin(waiter->patience_s, (double)waiter->pool.wait_s - waiter->searched_s);
        new_trip.dropoff.ride_s = waiter->duration_s + (double)waiter->pool.detour_s;
    } else if (waiter->product == PRODUCT_DELIVERY) {
        new_trip.dropoff.due_s = waiter->ready_s + (double)waiter->delivery.freshness_s;
        new_trip.shared_load_max = waiter->delivery.orders_max;
    }
    return new_trip;
}

/* How long until a car with this drive to the pickup is to be offered the trip; 0 or less if it is
 * due. A rider minds lateness more than food does, so a booking has a whole search to spare. */
static double waiter_slack_s(const struct waiter *waiter, double drive_s)
{
    if (waiter->product == PRODUCT_RIDE)
        return waiter->ready_s - drive_s - (double)waiter->dispatch.search_s;
    if (waiter->product == PRODUCT_DELIVERY && waiter->dispatch.policy != POLICY_NEAREST)
        return waiter->ready_s - drive_s - (double)waiter->dispatch.offer_s;
    return 0;
}

/* By the estimate, since the queue is called before any other travel time is known. A booking's
 * search to spare covers the drive from the waiting area. */
static double waiter_queue_slack_s(const struct waiter *waiter, const struct car *head)
{
    double drive_s = travel_estimate(head->place.point, waiter->pickup.point).duration_s *
                     waiter->dispatch.travel_factor;
    return waiter_slack_s(waiter, waiter->product == PRODUCT_RIDE ? 0 : drive_s);
}

bool waiter_calls_now(const struct waiter *waiter, const struct car *head)
{
    return waiter_queue_slack_s(waiter, head) <= 0;
}

/* An empty courier is sent only when the best of them must leave to meet the food. Until then the
 * order goes to a busy one only if that is the cheaper way. The same holds for a booked time.
 * Returns the slack. */
static double waiter_hold_back(struct waiter *waiter)
{
    struct candidate *candidates = waiter->candidates.items;
    double soonest_s = INFINITY;
    for (size_t i = 0; i < waiter->candidates.count; i++)
        if (candidates[i].feasible && candidates[i].car->stops.count == 0)
            soonest_s = fmin(soonest_s, candidates[i].insertion.arrival_s);
    if (isinf(soonest_s))
        return waiter_slack_s(waiter, 0);
    double slack_s = candidates->is_queued ? waiter_queue_slack_s(waiter, candidates->car)
                                           : waiter_slack_s(waiter, soonest_s);
    for (size_t i = 0; i < waiter->candidates.count && slack_s > 0; i++)
        candidates[i].feasible &=
            candidates[i].car->stops.count > 0 && candidates[i].insertion.cost_s < soonest_s;
    return slack_s;
}

void waiter_weigh(struct waiter *waiter, struct travel_model *travel)
{
    struct new_trip new_trip = waiter_errand(waiter, travel);
    struct candidate *candidates = waiter->candidates.items;
    for (size_t i = 0; i < waiter->candidates.count; i++) {
        struct candidate *candidate = &candidates[i];
        candidate->chosen = false;
        if (candidate->car->stops.count > 0) {
            candidate->feasible =
                itinerary_insert(candidate->car, &new_trip, &candidate->insertion);
        } else {
            candidate->insertion = itinerary_start(candidate->car, &new_trip);
            candidate->feasible = candidate->insertion.arrival_s <= waiter->patience_s;
        }
    }
    /* A car that drives away uses up the slack twice as fast as the clock alone. One that takes
     * other work may use it all at once, so no pause is more than a small part of a search. */
    waiter->pause_s = fmin(waiter_hold_back(waiter) / 2, (double)waiter->dispatch.search_s / 5);
}
