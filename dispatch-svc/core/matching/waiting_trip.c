/* The rules for one waiting trip: how it is offered, what its product promises, and when a booked
 * ride or an order is due. */
#include "core/matching/waiting_trip.h"

/* How much the wait for the pickup, and time lost in the car, count against added driving. Riders
 * mind both more than food does. */
static const struct {
    double wait, delay;
} weights[] = { [PRODUCT_POOL] = { 0.4, 0.15 }, [PRODUCT_DELIVERY] = { 0.2, 0 } };

/* Putting an offer off pays only where there are this many cars with stops around, so that others
 * are likely to come by. */
enum { BUSY_STREET_CARS = 12 };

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

void waiting_trip_add_candidates(struct waiting_trip *trip, struct list found, struct arena *arena)
{
    const struct candidate *held = trip->candidates.items;
    size_t held_count = trip->candidates.count, count = 0;
    struct candidate *all = ARENA_NEW(arena, struct candidate, held_count + found.count);
    for (; count < held_count; count++)
        all[count] = held[count];
    for (size_t i = 0; i < found.count; i++) {
        const struct candidate *candidate = (const struct candidate *)found.items + i;
        size_t same = 0;
        while (same < held_count && held[same].car != candidate->car)
            same++;
        if (same == held_count)
            all[count++] = *candidate;
    }
    trip->candidates = (struct list){ all, count };
}

struct candidate *waiting_trip_candidate(const struct waiting_trip *trip, const char *driver_id)
{
    struct candidate *candidates = trip->candidates.items;
    for (size_t i = 0; driver_id && i < trip->candidates.count; i++)
        if (strcmp(candidates[i].car->id, driver_id) == 0)
            return &candidates[i];
    return NULL;
}

struct candidate *waiting_trip_chosen(const struct waiting_trip *trip)
{
    struct candidate *candidates = trip->candidates.items;
    for (size_t i = 0; i < trip->candidates.count; i++)
        if (candidates[i].chosen)
            return &candidates[i];
    return NULL;
}

bool waiting_trip_is_planned(const struct waiting_trip *trip)
{
    return trip->dispatch.mode == DISPATCH_DIRECT && trip->dispatch.policy == POLICY_ASSIGNMENT;
}

bool waiting_trip_can_be_next(const struct waiting_trip *trip)
{
    return trip->product == PRODUCT_RIDE && waiting_trip_is_planned(trip) &&
           trip->dispatch.next_trip_s > 0;
}

double waiting_trip_waited_s(const struct waiting_trip *trip)
{
    return trip->product == PRODUCT_DELIVERY ? -trip->ready_s : trip->searched_s;
}

/* Whatever `planning_s` is, a fifth of the search is left for refusals. */
bool waiting_trip_can_wait(const struct waiting_trip *trip)
{
    const struct candidate *candidates = trip->candidates.items;
    const struct dispatch_rules *rules = &trip->dispatch;
    size_t loaded = 0;
    for (size_t i = 0; i < trip->candidates.count; i++)
        loaded += candidates[i].car->stops.count > 0;
    return loaded >= BUSY_STREET_CARS && waiting_trip_is_planned(trip) && !trip->holder &&
           !trip->reserved && !candidates->is_queued && !trip->has_enough_cars &&
           fmax(0, waiting_trip_waited_s(trip)) <
               fmin((double)rules->planning_s, 0.8 * (double)rules->search_s);
}

struct new_trip waiting_trip_promises(const struct waiting_trip *trip, struct travel_model *travel)
{
    int64_t load = trip->needs.seats;
    struct new_trip new_trip = {
        .pickup = { trip->id, trip->pickup, load, trip->ready_s, trip->patience_s },
        .dropoff = { trip->id, trip->dropoff, -load, 0, INFINITY, INFINITY },
        .answer_s = (double)trip->dispatch.offer_s,
        .wait_weight = weights[trip->product].wait,
        .delay_weight = weights[trip->product].delay,
        .duration_s = trip->duration_s,
        .boarding_s = (double)trip->dispatch.boarding_s,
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

/* A rider minds lateness more than food does, so a booked ride is offered a whole search time
 * early. */
double waiting_trip_slack_s(const struct waiting_trip *trip, double drive_s)
{
    if (trip->product == PRODUCT_RIDE)
        return trip->ready_s - drive_s - (double)trip->dispatch.search_s;
    if (trip->product == PRODUCT_DELIVERY && trip->dispatch.policy != POLICY_NEAREST)
        return trip->ready_s - drive_s - (double)trip->dispatch.offer_s;
    return 0;
}

/* It uses the estimate, since queues are served
 * before any other travel time is known. For a booked ride, the search time to spare already covers
 * the drive from the waiting area. */
double waiting_trip_queue_slack_s(const struct waiting_trip *trip, const struct car *head)
{
    double drive_s = travel_estimate(head->place.point, trip->pickup.point).duration_s *
                     trip->dispatch.travel_factor;
    return waiting_trip_slack_s(trip, trip->product == PRODUCT_RIDE ? 0 : drive_s);
}
