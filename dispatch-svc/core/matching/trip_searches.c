/* Says how far to search for a trip's cars, and for how many. */
#include "core/matching/trip_searches.h"

/* A search asks for spare candidates, in case other trips in the round take the nearest. */
enum { SPARE_CANDIDATES = 11 };

/* It asks for many cars with stops, because most of them are going the wrong way. A round's trips
 * share a budget of such candidates, which bounds its time however many are waiting. */
enum { SHARED_MOST = 96, FINISHING_MOST = 32, LOADED_LEAST = 12, LOADED_PER_ROUND = 24000 };

/* A ride that is to end soon cannot be further off than this speed would take it. Beside an empty
 * car as near as `at_hand_m`, no other is worth looking for. */
static const double finishing_most_mps = 15, at_hand_m = 100;

/* The search widens quickly at first, and reaches its full radius with a fifth of its time to
 * spare. */
static double trip_radius_m(const struct waiting_trip *trip)
{
    const struct dispatch_rules *rules = &trip->dispatch;
    double progress = fmin(1, trip->searched_s / (0.8 * (double)rules->search_s));
    double widening_m = (double)MAX(0, rules->max_radius_m - rules->radius_m);
    return (double)rules->radius_m + widening_m * sqrt(progress);
}

static int64_t trip_empty_limit(const struct waiting_trip *trip)
{
    return waiting_trip_offer_count(trip) + SPARE_CANDIDATES;
}

static int64_t trip_loaded_limit(const struct waiting_trip *trip)
{
    int64_t share = LOADED_PER_ROUND / (int64_t)MAX(1, trip->round_size);
    return CLAMP(share, LOADED_LEAST, trip->product == PRODUCT_RIDE ? FINISHING_MOST : SHARED_MOST);
}

size_t waiting_trip_searches(const struct waiting_trip *trip,
                             struct search_terms searches[static TRIP_SEARCHES_MAX])
{
    bool is_broadcast = trip->dispatch.mode != DISPATCH_DIRECT;
    searches[0] = searches[1] = (struct search_terms){
        .point = trip->pickup.point,
        .radius_m = fmin(trip_radius_m(trip), trip->next_search ? trip->next_radius_m : INFINITY),
        .limit = trip->next_search == SEARCH_DEEPER ? DEEP_SEARCH_CARS : trip_empty_limit(trip),
        .needs = trip->needs,
        .offers = is_broadcast ? OFFERS_ROOM : OFFERS_NONE,
        .excluded = trip->excluded,
    };
    if (trip->next_search == SEARCH_FINISHING) {
        searches[0].joining = CARRYING_LAST_RIDE;
        searches[0].limit = trip_loaded_limit(trip);
    }
    searches[1].joining = trip->product;
    searches[1].limit = trip_loaded_limit(trip);
    return trip->product == PRODUCT_RIDE || trip->next_search ? 1 : 2;
}

static bool trip_search_finishing(struct waiting_trip *trip, double radius_m)
{
    const struct dispatch_rules *rules = &trip->dispatch;
    double ride_m = (double)rules->next_trip_s / rules->travel_factor * finishing_most_mps;
    trip->next_search = SEARCH_FINISHING;
    trip->next_radius_m = fmin(radius_m, ride_m + (double)rules->radius_m);
    return true;
}

/* It looks as far as the third nearest empty car, since others may get the first two. */
bool waiting_trip_seek_finishing(struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    size_t count = trip->candidates.count;
    if (!waiting_trip_can_be_next(trip) || trip->has_enough_cars ||
        (count > 0 && candidates[0].distance_m < at_hand_m))
        return false;
    return trip_search_finishing(trip, count > 2 ? candidates[2].distance_m : INFINITY);
}

/* The search for finishing cars was cut short by the nearest empty ones. If those turn out to be
 * unwilling, it is made again. */
bool waiting_trip_deepen_search(struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    double soonest_s = INFINITY, furthest_m = 0;
    int64_t count = 0, unwilling = 0;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        if (candidates[i].is_shared || candidates[i].car->stops.count > 0)
            continue;
        soonest_s = fmin(soonest_s, candidates[i].insertion.arrival_s);
        furthest_m = fmax(furthest_m, candidates[i].distance_m);
        unwilling += candidates[i].is_unwilling;
        count++;
    }
    if (trip->pause_s > 0 || trip->holder)
        return false;
    if (unwilling > 0 && unwilling < trip_empty_limit(trip) && candidates->is_unwilling &&
        waiting_trip_can_be_next(trip))
        return trip_search_finishing(trip, INFINITY);
    if (count < trip_empty_limit(trip))
        return false;
    trip->next_search = SEARCH_DEEPER;
    trip->next_radius_m = unwilling == count      ? INFINITY
                          : trip->is_timed_by_map ? travel_deep_radius_m(soonest_s, furthest_m)
                                                  : 0;
    return trip->next_radius_m > 0;
}
