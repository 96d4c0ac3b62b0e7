/* Draws up the outlook of each city that is due one: its map, surge, and advice to idle cars. */
#include "base/clock.h"
#include "core/demand/surge.h"
#include "io/process/worker.h"
#include "routes.h"

struct drawing {
    json_t *due; /* the cities' settings */
    size_t drawn;
    struct arena_entry *lasting;

    struct city_settings city;
    json_t *demand, *supply, *outlook;
};

static const struct field pickup_fields[] = {
    FIELD(struct pickup, place, .schema = &point_schema),
    FIELD(struct pickup, age_s, .max = INFINITY),
};
static const struct schema pickup_schema = SCHEMA(struct pickup, pickup_fields);

static const struct field arrival_fields[] = {
    FIELD(struct arrival, place, .schema = &point_schema),
    FIELD(struct arrival, in_s, .min = -INFINITY, .max = INFINITY),
};
static const struct schema arrival_schema = SCHEMA(struct arrival, arrival_fields);

static const struct field demand_fields[] = {
    FIELD(struct survey, pickups, .schema = &pickup_schema, .max = PICKUPS_MAX),
    FIELD(struct survey, arrivals, .schema = &arrival_schema, .max = PICKUPS_MAX),
};
static const struct schema demand_schema = SCHEMA(struct survey, demand_fields);

static struct list idlers_read(const json_t *given, struct arena *arena)
{
    struct idler *idlers = ARENA_NEW(arena, struct idler, json_array_size(given));
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *idler = json_array_get(given, i);
        idlers[i] = (struct idler){ json_get_text(idler, "id"),
                                    { json_get_point(idler, "place") },
                                    json_object_get(idler, "goal") != NULL,
                                    json_get_point(idler, "goal") };
    }
    return (struct list){ idlers, json_array_size(given) };
}

/* Drivers whom Redis has lost are no shortage, so until they are back nothing may rise. */
static void cell_hold(struct map_cell *cell, const json_t *supply)
{
    const json_t *former =
        json_object_get(json_object_get(supply, "former_cells"), geohash_name(cell->cell).text);
    cell->surge = fmin(cell->surge, fmax(1, json_get_number(former, "surge")));
    cell->pressure = fmin(cell->pressure, json_get_number(former, "pressure"));
}

static json_t *cells_draw(const struct drawing *drawing, const struct survey *survey)
{
    g_autoptr(GHashTable) map = map_new();
    const char *name = NULL;
    json_t *given = NULL;
    json_object_foreach (json_object_get(drawing->supply, "cells"), name, given)
        map_cell(map, geohash_named(name))->drivers = json_integer_value(given);
    json_object_foreach (json_object_get(drawing->supply, "former_cells"), name, given)
        map_cell(map, geohash_named(name))->pressure = json_get_number(given, "pressure");
    map_weigh(map, survey, drawing->city.demand.surge_max);

    json_t *cells = json_object();
    GHashTableIter all;
    g_hash_table_iter_init(&all, map);
    for (struct map_cell *cell; g_hash_table_iter_next(&all, NULL, (void **)&cell);) {
        if (json_is_true(json_object_get(drawing->supply, "partial")))
            cell_hold(cell, drawing->supply);
        json_object_set_new(cells, geohash_name(cell->cell).text,
                            json_pack("{s:I, s:I, s:f, s:f}", "drivers", (json_int_t)cell->drivers,
                                      "requests", (json_int_t)cell->requests, "surge", cell->surge,
                                      "pressure", cell->pressure));
    }
    return cells;
}

/* Keeps an even `share` of the items. */
static void list_thin(struct list *list, size_t item_size, double share)
{
    char *items = list->items;
    list->count = (size_t)((double)list->count * share);
    for (size_t i = 0; i < list->count; i++)
        memmove(items + i * item_size, items + (size_t)((double)i / share) * item_size, item_size);
}

/* A sample of the idle cars is set against the same share of the demand. */
static json_t *advice_draw(struct survey *survey, int64_t idle)
{
    json_t *advice = json_object();
    if (survey->idlers.count == 0)
        return advice;
    double share = (double)survey->idlers.count / (double)idle;
    list_thin(&survey->pickups, sizeof(struct pickup), share);
    list_thin(&survey->arrivals, sizeof(struct arrival), share);
    spread_advise(survey);

    const struct idler *idlers = survey->idlers.items;
    for (size_t i = 0; i < survey->idlers.count; i++)
        if (idlers[i].advised)
            json_object_set_new(advice, idlers[i].id, json_point(idlers[i].goal));
    return advice;
}

/* On a worker. */
static void outlook_draw(struct request *request)
{
    struct drawing *drawing = request->state;
    struct arena *arena = &request->arena;
    struct survey survey = { idlers_read(json_object_get(drawing->supply, "idlers"), arena),
                             .window_s = (double)drawing->city.demand.window_s,
                             .travel = &estimated_travel,
                             .travel_factor = drawing->city.dispatch.travel_factor };
    schema_read(&demand_schema, drawing->demand, SCHEMA_LENIENT, arena, &survey);
    if (survey.pickups.count == PICKUPS_MAX)
        survey.window_s = fmax(1, ((struct pickup *)survey.pickups.items)[PICKUPS_MAX - 1].age_s);

    json_t *cells = cells_draw(drawing, &survey);
    json_t *advice = advice_draw(&survey, json_get_integer(drawing->supply, "idle"));
    drawing->outlook =
        json_pack("{s:o, s:I, s:o, s:o}", "at", json_timestamp(clock_wall_ms()), "window_s",
                  (json_int_t)llround(survey.window_s), "cells", cells, "advice", advice);
}

static struct next outlook_next(struct request *request);

static struct next outlook_on_stored(struct request *request, int status, json_t *answer)
{
    return outlook_next(request);
}

static struct next outlook_on_drawn(struct request *request)
{
    const struct drawing *drawing = request->state;
    return await_peer(
        request, geo_svc, "/internal/outlooks",
        json_pack("{s:s, s:o}", "city", drawing->city.id, "outlook", drawing->outlook),
        outlook_on_stored);
}

static struct next outlook_on_supply(struct request *request, int status, json_t *answer)
{
    ((struct drawing *)request->state)->supply = json_keep(&request->arena, json_incref(answer));
    return await_work(request, outlook_draw, outlook_on_drawn);
}

static struct next outlook_on_demand(struct request *request, int status, json_t *answer)
{
    struct drawing *drawing = request->state;
    drawing->demand = json_keep(&request->arena, json_incref(answer));
    bool advising =
        drawing->city.demand.advice && json_array_size(json_object_get(answer, "pickups")) > 0;
    return await_peer(
        request, geo_svc, "/internal/supply",
        json_pack("{s:s, s:i}", "city", drawing->city.id, "limit", advising ? IDLERS_MAX : 0),
        outlook_on_supply);
}

static struct next outlook_next(struct request *request)
{
    struct drawing *drawing = request->state;
    arena_rewind(&request->arena, drawing->lasting);
    json_t *city = json_array_get(drawing->due, drawing->drawn++);
    if (!city)
        return job_done(request);
    if (schema_read(&city_settings_schema, city, SCHEMA_LENIENT, &request->arena, &drawing->city))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");
    return await_peer(request, trip_svc, "/internal/demand",
                      json_pack("{s:s, s:I, s:i}", "city", drawing->city.id, "window_s",
                                (json_int_t)drawing->city.demand.window_s, "limit", PICKUPS_MAX),
                      outlook_on_demand);
}

static struct next outlook_on_due(struct request *request, int status, json_t *answer)
{
    struct drawing *drawing = request->state = ARENA_NEW(&request->arena, struct drawing, 1);
    drawing->due = json_keep(&request->arena, json_incref(json_object_get(answer, "cities")));
    drawing->lasting = arena_mark(&request->arena);
    return outlook_next(request);
}

static struct next outlook_run(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/outlooks/due", json_object(), outlook_on_due);
}

struct job outlook_job = { "outlook", 500, outlook_run };
