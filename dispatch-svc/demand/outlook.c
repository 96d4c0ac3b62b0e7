/* The job that computes each city's outlook: its demand map, its surge, and its advice to idle
 * cars. For each city that geo-svc says is due, it reads the demand from trip-svc and the supply
 * from geo-svc, computes on a worker thread, and gives the result to geo-svc to serve. */
#include "base/clock.h"
#include "core/demand/rebalance.h"
#include "core/demand/surge.h"
#include "io/process/worker.h"
#include "routes.h"
#include "travel/maps/map_travel.h"

struct outlook_state {
    json_t *due; /* the settings of the cities that are due */
    size_t next_city;
    /* What is allocated after this mark is freed between cities. */
    struct arena_entry *per_city_mark;

    struct city_settings city;
    const struct city_maps *maps;
    json_t *demand, *supply, *outlook;
};

static const struct field pickup_fields[] = {
    FIELD(struct pickup, place, .schema = &point_schema),
    FIELD(struct pickup, age_s, .optional = true, .max = INFINITY),
};
static const struct schema pickup_schema = SCHEMA(struct pickup, pickup_fields);

static const struct field arrival_fields[] = {
    FIELD(struct arrival, place, .schema = &point_schema),
    FIELD(struct arrival, in_s, .min = -INFINITY, .max = INFINITY),
};
static const struct schema arrival_schema = SCHEMA(struct arrival, arrival_fields);

static const struct field demand_fields[] = {
    FIELD(struct demand_snapshot, pickups, .schema = &pickup_schema, .max = PICKUPS_MAX),
    FIELD(struct demand_snapshot, arrivals, .schema = &arrival_schema, .max = PICKUPS_MAX),
    FIELD(struct demand_snapshot, usual, .schema = &pickup_schema, .max = PICKUPS_MAX),
};
static const struct schema demand_schema = SCHEMA(struct demand_snapshot, demand_fields);

static struct list idle_cars_read(const json_t *given, struct arena *arena)
{
    struct idle_car *idle_cars = ARENA_NEW(arena, struct idle_car, json_array_size(given));
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *car = json_array_get(given, i);
        idle_cars[i] = (struct idle_car){ json_get_text(car, "id"),
                                          { json_get_point(car, "place") },
                                          json_object_get(car, "goal") != NULL,
                                          json_get_point(car, "goal"),
                                          json_get_point(car, "advised_from") };
    }
    return (struct list){ idle_cars, json_array_size(given) };
}

/* Keeps a cell's surge from rising. After Redis loses its data, drivers are missing until they
 * report again, and that must not pass for a shortage. */
static void cell_freeze_surge(struct demand_cell *cell, const json_t *supply)
{
    const json_t *former =
        json_object_get(json_object_get(supply, "former_cells"), geohash_name(cell->cell).text);
    cell->surge = fmin(cell->surge, fmax(1, json_get_number(former, "surge")));
    cell->pressure = fmin(cell->pressure, json_get_number(former, "pressure"));
}

static json_t *cells_compute(const struct outlook_state *state,
                             const struct demand_snapshot *snapshot)
{
    g_autoptr(GHashTable) map = demand_map_new();
    const char *name = NULL;
    json_t *given = NULL;
    json_object_foreach (json_object_get(state->supply, "cells"), name, given)
        demand_map_cell(map, geohash_named(name))->drivers = json_integer_value(given);
    json_object_foreach (json_object_get(state->supply, "former_cells"), name, given)
        demand_map_cell(map, geohash_named(name))->pressure = json_get_number(given, "pressure");
    demand_map_update_surge(map, snapshot, state->city.demand.surge_max);

    json_t *cells = json_object();
    GHashTableIter all;
    g_hash_table_iter_init(&all, map);
    for (struct demand_cell *cell; g_hash_table_iter_next(&all, NULL, (void **)&cell);) {
        if (json_get_boolean(state->supply, "partial"))
            cell_freeze_surge(cell, state->supply);
        json_object_set_new(cells, geohash_name(cell->cell).text,
                            json_pack("{s:I, s:I, s:f, s:f}", "drivers", (json_int_t)cell->drivers,
                                      "requests", (json_int_t)cell->requests, "surge", cell->surge,
                                      "pressure", cell->pressure));
    }
    return cells;
}

/* Keeps a `share` of the items, evenly spaced. */
static void list_thin(struct list *list, size_t item_size, double share)
{
    char *items = list->items;
    list->count = (size_t)((double)list->count * share);
    for (size_t i = 0; i < list->count; i++)
        memmove(items + i * item_size, items + (size_t)((double)i / share) * item_size, item_size);
}

/* Adds each advised driver's goal to the outlook, and where they are now. If the snapshot has only
 * a sample of the `idle` cars, the demand is thinned to the same share. */
static void outlook_add_advice(json_t *outlook, struct demand_snapshot *snapshot, int64_t idle)
{
    if (snapshot->idle_cars.count == 0)
        return;
    double share = (double)snapshot->idle_cars.count / (double)idle;
    list_thin(&snapshot->pickups, sizeof(struct pickup), share);
    list_thin(&snapshot->usual, sizeof(struct pickup), share);
    list_thin(&snapshot->arrivals, sizeof(struct arrival), share);
    rebalance_advise(snapshot);

    json_t *goals = json_object_get(outlook, "advice");
    json_t *starts = json_object_get(outlook, "advised_from");
    const struct idle_car *cars = snapshot->idle_cars.items;
    for (const struct idle_car *car = cars; car < cars + snapshot->idle_cars.count; car++) {
        if (!car->advised)
            continue;
        json_object_set_new(goals, car->id, json_point(car->goal));
        json_object_set_new(starts, car->id, json_point(car->place.point));
    }
}

/* Runs on a worker thread. OSRM is not asked, since advice needs far more times than it could give.
 */
static void outlook_compute(struct request *request)
{
    struct outlook_state *state = request->state;
    struct arena *arena = &request->arena;
    struct demand_snapshot snapshot = {
        idle_cars_read(json_object_get(state->supply, "idlers"), arena),
        .window_s = (double)state->city.demand.window_s,
        .travel = &map_travel_new(state->maps, clock_wall_ms(), &estimated_travel, arena)->travel,
        .travel_factor = state->city.dispatch.travel_factor
    };
    schema_read(&demand_schema, state->demand, SCHEMA_LENIENT, arena, &snapshot);
    if (snapshot.pickups.count == PICKUPS_MAX)
        snapshot.window_s =
            fmax(1, ((struct pickup *)snapshot.pickups.items)[PICKUPS_MAX - 1].age_s);

    state->outlook = json_pack("{s:o, s:I, s:o, s:{}, s:{}}", "at", json_timestamp(clock_wall_ms()),
                               "window_s", (json_int_t)llround(snapshot.window_s), "cells",
                               cells_compute(state, &snapshot), "advice", "advised_from");
    int64_t weeks = MAX(1, json_get_integer(state->demand, "usual_weeks"));
    list_thin(&snapshot.usual, sizeof(struct pickup), 1 / (double)weeks);
    outlook_add_advice(state->outlook, &snapshot, json_get_integer(state->supply, "idle"));
}

static struct next outlook_next(struct request *request);

static struct next outlook_on_stored(struct request *request, int status, json_t *answer)
{
    return outlook_next(request);
}

static struct next outlook_on_computed(struct request *request)
{
    const struct outlook_state *state = request->state;
    return await_peer(request, geo_svc, "/internal/outlooks",
                      json_pack("{s:s, s:o}", "city", state->city.id, "outlook", state->outlook),
                      outlook_on_stored);
}

static struct next outlook_on_supply(struct request *request, int status, json_t *answer)
{
    struct outlook_state *state = request->state;
    state->supply = json_keep(&request->arena, json_incref(answer));
    state->maps = city_maps_hold(&request->arena);
    return await_work(request, outlook_compute, outlook_on_computed);
}

static struct next outlook_on_demand(struct request *request, int status, json_t *answer)
{
    struct outlook_state *state = request->state;
    state->demand = json_keep(&request->arena, json_incref(answer));
    bool advising =
        state->city.demand.advice && (json_array_size(json_object_get(answer, "pickups")) > 0 ||
                                      json_array_size(json_object_get(answer, "usual")) > 0);
    return await_peer(
        request, geo_svc, "/internal/supply",
        json_pack("{s:s, s:i}", "city", state->city.id, "limit", advising ? IDLE_CARS_MAX : 0),
        outlook_on_supply);
}

static struct next outlook_next(struct request *request)
{
    struct outlook_state *state = request->state;
    arena_rewind(&request->arena, state->per_city_mark);
    json_t *city = json_array_get(state->due, state->next_city++);
    if (!city)
        return job_done(request);
    if (schema_read(&city_settings_schema, city, SCHEMA_LENIENT, &request->arena, &state->city))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");
    return await_peer(request, trip_svc, "/internal/demand",
                      json_pack("{s:s, s:s, s:I, s:i, s:b}", "city", state->city.id, "timezone",
                                state->city.timezone, "window_s",
                                (json_int_t)state->city.demand.window_s, "limit", PICKUPS_MAX,
                                "advice", state->city.demand.advice),
                      outlook_on_demand);
}

static struct next outlook_on_due(struct request *request, int status, json_t *answer)
{
    struct outlook_state *state = request->state =
        ARENA_NEW(&request->arena, struct outlook_state, 1);
    state->due = json_keep(&request->arena, json_incref(json_object_get(answer, "cities")));
    state->per_city_mark = arena_mark(&request->arena);
    return outlook_next(request);
}

static struct next outlook_run(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/outlooks/due", json_object(), outlook_on_due);
}

struct job outlook_job = { "outlook", 500, outlook_run };
