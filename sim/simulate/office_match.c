/* Stands in for the trips table and for geo-svc's search in a matching round. */
#include "simulate/cab.h"
#include "simulate/office.h"

struct desk {
    struct world *world;
    struct arena *arena;
    struct car *cars;
    struct kd_tree empty, shared; /* of the cabs that hold no offer */
};

static double rider_quoted_s(const struct world *world, const struct rider *rider)
{
    struct travel_model *travel = world_known_roads(world);
    return travel->time_s(travel, rider->pickup, rider->dropoff) *
           world->city.dispatch.travel_factor;
}

static struct stop call_stop(const struct world *world, struct call call)
{
    const struct rider *rider = call.rider;
    const struct pool_terms *terms = &world->city.pool;
    struct stop stop = { rider->id, call_place(call), call.is_pickup ? 1 : -1, 0, INFINITY };
    stop.ride_s = rider_quoted_s(world, rider) + (double)terms->detour_s;
    if (call.is_pickup)
        stop.due_s = rider->requested_s + (double)(terms->wait_s - world->now_s);
    else if (rider->state == RIDER_ABOARD)
        stop.due_s = rider->picked_up_s + stop.ride_s - (double)world->now_s;
    return stop;
}

static struct car *desk_car(const struct desk *desk, size_t index)
{
    struct car *car = &desk->cars[index];
    if (car->id)
        return car;
    const struct cab *cab = &desk->world->cabs[index];
    struct stop *stops = ARENA_NEW(desk->arena, struct stop, cab->plan.count);
    for (size_t i = 0; i < cab->plan.count; i++)
        stops[i] = call_stop(desk->world, cab->plan.calls[i]);
    *car = cab_seen(desk->world, cab);
    car->stops = (struct list){ stops, cab->plan.count };
    return car;
}

static struct kd_tree desk_index(const struct desk *desk, bool busy)
{
    const struct world *world = desk->world;
    struct kd_point *points =
        arena_own(desk->arena, g_new(struct kd_point, world->cab_count), g_free);
    size_t count = 0;
    for (size_t i = 0; i < world->cab_count; i++) {
        const struct cab *cab = &world->cabs[i];
        if (!cab->offer.rider && (cab->plan.count > 0) == busy)
            points[count++] = kd_point_at(cab_seen(world, cab).place.point, i);
    }
    return kd_tree_build(points, count);
}

static void desk_search(const struct desk *desk, const struct search_terms *terms,
                        const struct rider *rider, GArray *candidates)
{
    size_t wanted = terms->limit + g_slist_length(rider->declined_by);
    g_autofree struct neighbour *found = g_new(struct neighbour, wanted);
    size_t count = kd_tree_nearest(terms->joining == PRODUCT_RIDE ? desk->empty : desk->shared,
                                   kd_point_at(terms->point, 0), terms->radius_m, wanted, found);
    size_t limit = candidates->len + terms->limit;
    for (size_t i = 0; i < count && candidates->len < limit; i++) {
        struct candidate candidate = { desk_car(desk, found[i].item), found[i].distance_m };
        if (!g_slist_find(rider->declined_by, &desk->world->cabs[found[i].item]))
            g_array_append_val(candidates, candidate);
    }
}

static struct waiting_trip desk_waiter(const struct desk *desk, const struct rider *rider)
{
    const struct world *world = desk->world;
    double searched_s = (double)world->now_s - rider->requested_s;
    struct waiting_trip trip = {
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
    struct search_terms searches[TRIP_SEARCHES_MAX];
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    for (size_t i = 0, count = waiting_trip_searches(&trip, searches); i < count; i++)
        desk_search(desk, &searches[i], rider, candidates);
    trip.candidates.count = candidates->len;
    trip.candidates.items = arena_own(desk->arena, g_array_free(candidates, false), g_free);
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

void office_match(struct world *world)
{
    g_autoptr(GPtrArray) riders = g_ptr_array_new();
    for (size_t i = world->oldest; i < world->requested; i++)
        if (world->riders[i].state == RIDER_SEARCHING)
            g_ptr_array_add(riders, &world->riders[i]);
    if (riders->len == 0)
        return;

    auto_arena arena = { 0 };
    struct desk desk = { world, &arena, ARENA_NEW(&arena, struct car, world->cab_count) };
    desk.empty = desk_index(&desk, false);
    if (world->product != PRODUCT_RIDE)
        desk.shared = desk_index(&desk, true);
    struct waiting_trip *trips = ARENA_NEW(&arena, struct waiting_trip, riders->len);
    for (size_t i = 0; i < riders->len; i++)
        trips[i] = desk_waiter(&desk, riders->pdata[i]);
    match_round(&(struct round){ trips, riders->len, world->cab_count, world_known_roads(world) });
    for (size_t i = 0; i < riders->len; i++)
        trip_offer(world, &trips[i], riders->pdata[i]);
}
