/* Stands in for what trip-svc and geo-svc tell dispatch-svc. It decides nothing itself, and gives
 * the core nothing that the daemon could not know. */
#include "simulate/dispatcher.h"

#include "core/demand/rebalance.h"
#include "simulate/cab.h"

/* The cars of one round, searchable by position as in geo-svc. Each is filled in when it is first
 * found. */
struct car_index {
    struct world *world;
    struct arena *arena;
    struct car *all;
    struct kd_tree empty, shared; /* only cabs that hold no offer */
};

static double rider_quoted_s(const struct world *world, const struct rider *rider)
{
    struct travel_model *travel = world_travel_model(world);
    return travel->time_s(travel, rider->pickup, rider->dropoff) *
           world->city.dispatch.travel_factor;
}

static struct waiting_trip rider_trip(const struct world *world, const struct rider *rider)
{
    double searched_s = (double)world->now_s - rider->requested_s;
    return (struct waiting_trip){
        .id = rider->id,
        .product = world->product,
        .pickup = rider->pickup,
        .dropoff = rider->dropoff,
        .needs = { .seats = 1 },
        .dispatch = world->city.dispatch,
        .pool = world->city.pool,
        .searched_s = searched_s,
        .duration_s = rider_quoted_s(world, rider),
        .patience_s = WAIT_MAX_S - searched_s,
    };
}

/* The promises are those that the core made when it matched the rider. Once the rider is aboard,
 * the promised time in the car becomes a deadline for the drop-off. */
static struct stop planned_stop_with_promises(const struct world *world,
                                              struct planned_stop planned)
{
    struct waiting_trip trip = rider_trip(world, planned.rider);
    trip.patience_s = INFINITY;
    struct new_trip promised = waiting_trip_promises(&trip, world_travel_model(world));
    if (planned.rider->state == RIDER_ABOARD)
        promised.dropoff.due_s =
            planned.rider->picked_up_s + promised.dropoff.ride_s - (double)world->now_s;
    return planned.is_pickup ? promised.pickup : promised.dropoff;
}

static struct car *cars_get(const struct car_index *cars, size_t index)
{
    struct car *car = &cars->all[index];
    if (car->id)
        return car;
    const struct cab *cab = &cars->world->cabs[index];
    struct stop *stops = ARENA_NEW(cars->arena, struct stop, cab->plan.count);
    for (size_t i = 0; i < cab->plan.count; i++)
        stops[i] = planned_stop_with_promises(cars->world, cab->plan.stops[i]);
    *car = cab_as_car(cars->world, cab);
    car->stops = (struct list){ stops, cab->plan.count };
    return car;
}

static struct kd_tree cars_build_tree(const struct car_index *cars, bool busy)
{
    const struct world *world = cars->world;
    struct kd_point *points =
        arena_own(cars->arena, g_new(struct kd_point, world->cab_count), g_free);
    size_t count = 0;
    for (size_t i = 0; i < world->cab_count; i++) {
        const struct cab *cab = &world->cabs[i];
        if (!cab->offer.rider && (cab->plan.count > 0) == busy)
            points[count++] = kd_point_at(cab_as_car(world, cab).place.point, i);
    }
    return kd_tree_build(points, count);
}

static void cars_search(const struct car_index *cars, const struct search_terms *terms,
                        const struct rider *rider, GArray *candidates)
{
    size_t wanted = terms->limit + g_slist_length(rider->declined_by);
    g_autofree struct neighbour *found = g_new(struct neighbour, wanted);
    size_t count = kd_tree_nearest(terms->joining == PRODUCT_RIDE ? cars->empty : cars->shared,
                                   kd_point_at(terms->point, 0), terms->radius_m, wanted, found);
    size_t limit = candidates->len + terms->limit;
    for (size_t i = 0; i < count && candidates->len < limit; i++) {
        struct candidate candidate = { cars_get(cars, found[i].item), found[i].distance_m };
        if (!g_slist_find(rider->declined_by, &cars->world->cabs[found[i].item]))
            g_array_append_val(candidates, candidate);
    }
}

static struct waiting_trip rider_trip_with_candidates(const struct car_index *cars,
                                                      const struct rider *rider)
{
    struct waiting_trip trip = rider_trip(cars->world, rider);
    struct search_terms searches[TRIP_SEARCHES_MAX];
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    for (size_t i = 0, count = waiting_trip_searches(&trip, searches); i < count; i++)
        cars_search(cars, &searches[i], rider, candidates);
    trip.candidates.count = candidates->len;
    trip.candidates.items = arena_own(cars->arena, g_array_free(candidates, false), g_free);
    return trip;
}

static void trip_offer(struct world *world, const struct waiting_trip *trip, struct rider *rider)
{
    const struct candidate *candidates = trip->candidates.items;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        if (!candidates[i].chosen)
            continue;
        const struct car *car = candidates[i].car;
        rider->state = RIDER_OFFERED;
        world->cabs[car->index].offer =
            (struct offer){ rider, candidates[i].insertion, car->stops_version,
                            (double)(world->now_s + world->conditions.answer_s) };
    }
}

void dispatcher_match(struct world *world)
{
    g_autoptr(GPtrArray) riders = g_ptr_array_new();
    for (size_t i = world->oldest; i < world->requested; i++)
        if (world->riders[i].state == RIDER_SEARCHING)
            g_ptr_array_add(riders, &world->riders[i]);
    if (riders->len == 0)
        return;

    auto_arena arena = { 0 };
    struct car_index cars = { world, &arena, ARENA_NEW(&arena, struct car, world->cab_count) };
    cars.empty = cars_build_tree(&cars, false);
    if (world->product != PRODUCT_RIDE)
        cars.shared = cars_build_tree(&cars, true);
    struct waiting_trip *trips = ARENA_NEW(&arena, struct waiting_trip, riders->len);
    for (size_t i = 0; i < riders->len; i++)
        trips[i] = rider_trip_with_candidates(&cars, riders->pdata[i]);
    match_round(&(struct round){ trips, riders->len, world->cab_count, world_travel_model(world) });
    for (size_t i = 0; i < riders->len; i++)
        trip_offer(world, &trips[i], riders->pdata[i]);
}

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

static struct arrival cab_arrival(const struct world *world, const struct cab *cab)
{
    struct travel_model *travel = world_travel_model(world);
    struct car car = cab_as_car(world, cab);
    struct arrival arrival = { car.place, car.lead_s };
    for (size_t i = 0; i < cab->plan.count; i++) {
        struct place next = planned_stop_place(cab->plan.stops[i]);
        arrival.in_s += travel->time_s(travel, arrival.place, next);
        arrival.place = next;
    }
    return arrival;
}

void dispatcher_advise(struct world *world)
{
    auto_arena arena = { 0 };
    struct idle_car *idle_cars = ARENA_NEW(&arena, struct idle_car, world->cab_count);
    struct cab **idle = ARENA_NEW(&arena, struct cab *, world->cab_count);
    struct arrival *arrivals = ARENA_NEW(&arena, struct arrival, world->cab_count);
    struct demand_snapshot snapshot = { .idle_cars = { idle_cars },
                                        .pickups = world_pickups(world, &arena),
                                        .arrivals = { arrivals },
                                        .window_s = (double)world->city.demand.window_s,
                                        .travel = world_travel_model(world),
                                        .travel_factor = world->city.dispatch.travel_factor };
    for (struct cab *cab = world->cabs; cab < world->cabs + world->cab_count; cab++) {
        if (cab->aboard > 0) {
            arrivals[snapshot.arrivals.count++] = cab_arrival(world, cab);
        } else if (cab->plan.count == 0 && !cab->offer.rider) {
            idle[snapshot.idle_cars.count] = cab;
            idle_cars[snapshot.idle_cars.count++] =
                (struct idle_car){ cab->id, cab_as_car(world, cab).place, cab->advised, cab->goal };
        }
    }
    rebalance_advise(&snapshot);
    for (size_t i = 0; i < snapshot.idle_cars.count; i++)
        cab_advise(world, idle[i], idle_cars[i].advised, idle_cars[i].goal);
}
