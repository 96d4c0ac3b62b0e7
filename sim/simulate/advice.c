/* Stands in for what trip-svc and geo-svc tell dispatch-svc when it makes a city's outlook. */
#include "simulate/advice.h"

#include "core/demand/rebalance.h"
#include "simulate/cab.h"

static struct list world_pickups(const struct world *world, struct arena *arena)
{
    size_t first = world->requested;
    double since_s = (double)(world->now_s - world->city.demand.window_s);
    while (first > 0 && world->riders[first - 1].requested_s > since_s)
        first--;
    size_t recent = world->requested - first, count = MIN(recent, PICKUPS_MAX);
    struct pickup *pickups = ARENA_NEW(arena, struct pickup, count);
    for (size_t i = 0; i < count; i++) {
        const struct rider *rider = &world->riders[first + i * recent / count];
        pickups[i] = (struct pickup){ rider->pickup, (double)world->now_s - rider->requested_s };
    }
    return (struct list){ pickups, count };
}

static struct list world_usual_pickups(const struct world *world, struct arena *arena)
{
    struct pickup *usual = ARENA_NEW(arena, struct pickup, MIN(world->history_count, PICKUPS_MAX));
    size_t count = 0;
    for (size_t i = 0; i < world->history_count && count < PICKUPS_MAX; i++) {
        double in_s = world->history[i].requested_s - (double)world->now_s;
        if (in_s >= 0 && in_s < (double)world->city.demand.window_s)
            usual[count++] = (struct pickup){ world->history[i].pickup };
    }
    return (struct list){ usual, count };
}

/* Without its follow-up, dispatch takes every advised car to be on its way. */
static struct idle_car cab_as_idle_car(const struct world *world, const struct cab *cab)
{
    bool is_watched = !(world->without & MECHANISM_FOLLOW_UP);
    return (struct idle_car){ cab->id, cab_as_car(world, cab).place, cab->advised, cab->goal,
                              is_watched ? cab->advised_from : cab->goal };
}

static struct arrival cab_arrival(const struct world *world, const struct cab *cab)
{
    struct travel_model *travel = world->travel;
    struct car car = cab_as_car(world, cab);
    struct arrival arrival = { car.place, car.lead_s };
    for (size_t i = 0; i < cab->plan.count; i++) {
        struct place next = planned_stop_place(cab->plan.stops[i]);
        arrival.in_s += travel->time_s(travel, arrival.place, next);
        arrival.place = next;
    }
    return arrival;
}

void world_advise(struct world *world)
{
    auto_arena arena = { 0 };
    struct idle_car *idle_cars = ARENA_NEW(&arena, struct idle_car, world->cab_count);
    struct cab **idle = ARENA_NEW(&arena, struct cab *, world->cab_count);
    struct arrival *arrivals = ARENA_NEW(&arena, struct arrival, world->cab_count);
    struct demand_snapshot snapshot = { .idle_cars = { idle_cars },
                                        .pickups = world_pickups(world, &arena),
                                        .arrivals = { arrivals },
                                        .window_s = (double)world->city.demand.window_s,
                                        .travel = world->travel,
                                        .travel_factor = world->city.dispatch.travel_factor,
                                        .usual = world_usual_pickups(world, &arena) };
    for (struct cab *cab = world->cabs; cab < world->cabs + world->cab_count; cab++) {
        if (cab->aboard > 0) {
            arrivals[snapshot.arrivals.count++] = cab_arrival(world, cab);
        } else if (cab->plan.count == 0 && !cab->offer.rider) {
            idle[snapshot.idle_cars.count] = cab;
            idle_cars[snapshot.idle_cars.count++] = cab_as_idle_car(world, cab);
        }
    }
    rebalance_advise(&snapshot);
    for (size_t i = 0; i < snapshot.idle_cars.count; i++)
        cab_advise(world, idle[i], idle_cars[i].advised, idle_cars[i].goal);
}
