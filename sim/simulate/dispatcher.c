/* Stands in for what trip-svc and geo-svc tell dispatch-svc. It decides nothing itself, and gives
 * the core nothing that the daemon could not know. */
#include "simulate/dispatcher.h"

#include "core/matching/search_group.h"
#include "simulate/cab.h"

/* The cars of one round, searchable by position as in geo-svc. Each is filled in when it is first
 * found. */
struct car_index {
    struct world *world;
    struct arena *arena;
    struct car *all;
    struct kd_tree empty, loaded; /* only cabs that could be offered a trip */
};

static double rider_quoted_s(const struct world *world, const struct rider *rider)
{
    return world->travel->time_s(world->travel, rider->pickup, rider->dropoff) *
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
        .excluded = { rider->declined_by->pdata, rider->declined_by->len },
    };
}

/* The promises are those that the core made when it matched the rider. Once the rider is aboard,
 * the promised time in the car becomes a deadline for the drop-off. */
static struct stop planned_stop_with_promises(const struct world *world,
                                              struct planned_stop planned)
{
    struct waiting_trip trip = rider_trip(world, planned.rider);
    trip.patience_s = INFINITY;
    struct new_trip promised = waiting_trip_promises(&trip, world->travel);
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

/* A cab with a ride is available only from its pickup until it takes a next trip. */
static bool cab_is_available(const struct world *world, const struct cab *cab)
{
    return !cab->offer.rider && (world->product != PRODUCT_RIDE || cab->plan.count <= 1);
}

static struct kd_tree cars_build_tree(const struct car_index *cars, bool loaded)
{
    const struct world *world = cars->world;
    struct kd_point *points =
        arena_own(cars->arena, g_new(struct kd_point, world->cab_count), g_free);
    size_t count = 0;
    for (size_t i = 0; i < world->cab_count; i++) {
        const struct cab *cab = &world->cabs[i];
        if (cab_is_available(world, cab) && (cab->plan.count > 0) == loaded)
            points[count++] = kd_point_at(cab_as_car(world, cab).place.point, i);
    }
    return kd_tree_build(points, count);
}

/* Excluded cabs are left to search_group_add_candidates(), so it finds that many more. */
static GPtrArray *cars_search(const struct car_index *cars, const struct search_terms *terms)
{
    size_t wanted = terms->limit + terms->excluded.count;
    g_autofree struct neighbour *found = g_new(struct neighbour, wanted);
    size_t count = kd_tree_nearest(terms->joining == PRODUCT_RIDE ? cars->empty : cars->loaded,
                                   kd_point_at(terms->point, 0), terms->radius_m, wanted, found);
    GPtrArray *nearest = g_ptr_array_sized_new(count);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(nearest, cars_get(cars, found[i].item));
    return nearest;
}

/* Returns whether there was any group to search for. */
static bool cars_search_for(const struct car_index *cars, const GArray *groups)
{
    for (unsigned i = 0; i < groups->len; i++) {
        const struct search_group *group = &g_array_index(groups, struct search_group, i);
        struct search_terms searches[TRIP_SEARCHES_MAX];
        for (size_t j = 0, count = search_group_searches(group, searches); j < count; j++) {
            g_autoptr(GPtrArray) found = cars_search(cars, &searches[j]);
            search_group_add_candidates(group, j, found, cars->arena);
        }
    }
    return groups->len > 0;
}

/* These are the stages of dispatch-svc's matching/round.c. */
static void round_play(const struct round *round, const struct car_index *cars)
{
    struct waiting_trip *trips = round->trips;
    size_t count = round->trip_count;
    cars_search_for(cars, search_groups_by_cell(trips, count, cars->arena));
    cars_search_for(cars, search_groups_of_rivals(trips, count, round->car_count, cars->arena));
    cars_search_for(cars, search_groups_to_seek_finishing(trips, count, cars->arena));
    match_round(round);
    if (!cars->world->conditions.estimated &&
        cars_search_for(cars, search_groups_to_deepen(trips, count, cars->arena)))
        match_round(round);
}

static void trip_offer(struct world *world, const struct waiting_trip *trip, struct rider *rider)
{
    const struct candidate *chosen = waiting_trip_chosen(trip);
    if (!chosen)
        return;
    rider->state = RIDER_OFFERED;
    world->cabs[chosen->car->index].offer =
        (struct offer){ rider, chosen->insertion, chosen->car->stops_version, world->now_s };
}

bool dispatcher_match(struct world *world)
{
    g_autoptr(GPtrArray) riders = g_ptr_array_new();
    for (size_t i = world->oldest; i < world->requested; i++)
        if (world->riders[i].state == RIDER_SEARCHING)
            g_ptr_array_add(riders, &world->riders[i]);
    if (riders->len == 0)
        return false;

    auto_arena arena = { 0 };
    struct car_index cars = { world, &arena, ARENA_NEW(&arena, struct car, world->cab_count) };
    cars.empty = cars_build_tree(&cars, false);
    cars.loaded = cars_build_tree(&cars, true);
    struct waiting_trip *trips = ARENA_NEW(&arena, struct waiting_trip, riders->len);
    for (size_t i = 0; i < riders->len; i++)
        trips[i] = rider_trip(world, riders->pdata[i]);
    round_play(&(struct round){ trips, riders->len, world->cab_count, world->travel }, &cars);
    for (size_t i = 0; i < riders->len; i++)
        trip_offer(world, &trips[i], riders->pdata[i]);
    return true;
}
