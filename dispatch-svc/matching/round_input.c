/* Reads waiters, candidates and lists of stops into the structs that core/ decides on. */
#include "matching/round_input.h"

struct known_car {
    struct car car;
    int product;    /* of its stops, if it has any */
    bool is_sharer; /* listed among the lineup's */
};

#define TIME_FIELD(type, member, fallback_) DEFAULTED(type, member, fallback_, -INFINITY, INFINITY)

static const struct field waiter_fields[] = {
    FIELD(struct waiter, id, .max = 64),
    FIELD(struct waiter, product, .choices = products),
    FIELD(struct waiter, pickup, .schema = &point_schema),
    FIELD(struct waiter, dropoff, .schema = &point_schema),
    FIELD(struct waiter, needs, .schema = &needs_schema),
    FIELD(struct waiter, dispatch, .schema = &dispatch_rules_schema),
    FIELD(struct waiter, pool, .optional = true, .schema = &pool_terms_schema),
    FIELD(struct waiter, delivery, .optional = true, .schema = &delivery_terms_schema),
    TIME_FIELD(struct waiter, searched_s, 0),
    TIME_FIELD(struct waiter, duration_s, 0),
    TIME_FIELD(struct waiter, ready_s, 0),
    TIME_FIELD(struct waiter, patience_s, INFINITY),
    FIELD(struct waiter, city, .max = CITY_ID_MAX),
    FIELD(struct waiter, queue, .optional = true, .max = 64),
    FIELD(struct waiter, excluded, .max = INFINITY),
};
static const struct schema waiter_schema = SCHEMA(struct waiter, waiter_fields);

static const struct field stop_fields[] = {
    FIELD(struct stop, trip_id, .max = 64),
    FIELD(struct stop, place, .schema = &point_schema),
    FIELD(struct stop, load, .min = -SEATS_MAX, .max = SEATS_MAX),
    TIME_FIELD(struct stop, ready_s, 0),
    TIME_FIELD(struct stop, due_s, INFINITY),
    TIME_FIELD(struct stop, ride_s, INFINITY),
};
static const struct schema stop_schema = SCHEMA(struct stop, stop_fields);

struct plan {
    int product;
    int64_t capacity, stops_version;
    struct list stops;
};

static const struct field plan_fields[] = {
    FIELD(struct plan, product, .choices = products),
    FIELD(struct plan, capacity, .max = SEATS_MAX),
    FIELD(struct plan, stops_version, .max = 0x1p53),
    FIELD(struct plan, stops, .schema = &stop_schema, .max = STOPS_MAX),
};
static const struct schema plan_schema = SCHEMA(struct plan, plan_fields);

static struct waiter *lineup_waiter(const struct lineup *lineup, size_t index)
{
    return &g_array_index(lineup->waiters, struct waiter, index);
}

struct lineup lineup_new(struct arena *arena)
{
    return (struct lineup){
        arena,
        arena_own(arena, g_array_new(false, true, sizeof(struct waiter)),
                  (GDestroyNotify)g_array_unref),
        .cars = arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                          (GDestroyNotify)g_hash_table_unref),
        .sharers = json_keep(arena, json_array()),
    };
}

bool lineup_add_waiters(struct lineup *lineup, json_t *page)
{
    const json_t *trips = json_keep(lineup->arena, json_incref(json_object_get(page, "trips")));
    for (size_t i = 0; i < json_array_size(trips); i++) {
        struct waiter waiter = { 0 };
        if (schema_read(&waiter_schema, json_array_get(trips, i), SCHEMA_LENIENT, lineup->arena,
                        &waiter))
            return false;
        g_array_append_val(lineup->waiters, waiter);
    }
    return true;
}

void lineup_group_by_spot(struct lineup *lineup)
{
    lineup->parties =
        parties_by_spot(lineup_waiter(lineup, 0), lineup->waiters->len, lineup->arena);
}

void lineup_group_rivals(struct lineup *lineup)
{
    lineup->parties = parties_of_rivals(lineup_waiter(lineup, 0), lineup->waiters->len,
                                        g_hash_table_size(lineup->cars), lineup->arena);
}

json_t *lineup_searches(const struct lineup *lineup, size_t first, size_t end)
{
    json_t *searches = json_array();
    for (size_t i = first; i < end; i++) {
        struct search_terms terms[WAITER_SEARCHES_MAX];
        size_t count = party_searches(&g_array_index(lineup->parties, struct party, i), terms);
        for (size_t j = 0; j < count; j++)
            json_array_append_new(searches, schema_write(&search_terms_schema, &terms[j]));
    }
    return searches;
}

static struct known_car *lineup_car(struct lineup *lineup, const json_t *driver)
{
    struct known_car *known = g_hash_table_lookup(lineup->cars, json_get_text(driver, "id"));
    if (known)
        return known;
    known = ARENA_NEW(lineup->arena, struct known_car, 1);
    known->car.id = arena_printf(lineup->arena, "%s", json_get_text(driver, "id"));
    known->car.index = g_hash_table_size(lineup->cars);
    known->car.place.point =
        (struct point){ json_get_number(driver, "lat"), json_get_number(driver, "lon") };
    g_hash_table_insert(lineup->cars, (char *)known->car.id, known);
    return known;
}

static GPtrArray *lineup_cars(struct lineup *lineup, const json_t *drivers, bool sharing)
{
    GPtrArray *cars = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const json_t *driver = json_array_get(drivers, i);
        struct known_car *known = lineup_car(lineup, driver);
        if (sharing && !known->is_sharer)
            json_array_append(lineup->sharers, json_object_get(driver, "id"));
        known->is_sharer |= sharing;
        g_ptr_array_add(cars, &known->car);
    }
    return cars;
}

void lineup_add_candidates(struct lineup *lineup, size_t first, size_t end, const json_t *results)
{
    size_t read = 0;
    for (size_t i = first; i < end; i++) {
        const struct party *party = &g_array_index(lineup->parties, struct party, i);
        struct search_terms terms[WAITER_SEARCHES_MAX];
        for (size_t j = 0, count = party_searches(party, terms); j < count; j++) {
            g_autoptr(GPtrArray) cars = lineup_cars(lineup, json_array_get(results, read++), j > 0);
            party_deal(party, j, cars, lineup->arena);
            lineup->most_found = MAX(lineup->most_found, j == 0 ? cars->len : 0);
        }
    }
}

json_t *lineup_next_queue(const struct lineup *lineup)
{
    for (size_t i = 0; i < lineup->waiters->len; i++) {
        const struct waiter *waiter = lineup_waiter(lineup, i);
        if (waiter->queue)
            return json_pack("{s:s, s:s}", "id", waiter->city, "zone", waiter->queue);
    }
    return NULL;
}

/* A driver in a queue who has not been called in this round. */
struct queued {
    const json_t *driver;
    struct vehicle vehicle;
};

static GArray *queue_read(const json_t *drivers, struct arena *arena)
{
    GArray *queue = g_array_new(false, false, sizeof(struct queued));
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        struct queued queued = { json_array_get(drivers, i) };
        if (!schema_read(&vehicle_schema, json_object_get(queued.driver, "vehicle"), SCHEMA_LENIENT,
                         arena, &queued.vehicle))
            g_array_append_val(queue, queued);
    }
    return queue;
}

static bool waiter_can_have(const struct waiter *waiter, const struct queued *queued)
{
    return vehicle_meets(&queued->vehicle, &waiter->needs) &&
           !waiter_excludes(waiter, json_get_text(queued->driver, "id"));
}

/* The called car comes first. Only the cars that a shared trip could join stay beside it. */
static struct list waiter_candidates_with(const struct waiter *waiter, struct car *called,
                                          struct arena *arena)
{
    const struct candidate *found = waiter->candidates.items;
    struct candidate *kept = ARENA_NEW(arena, struct candidate, 1 + waiter->candidates.count);
    size_t count = 0;
    kept[count++] =
        (struct candidate){ called, point_distance_m(called->place.point, waiter->pickup.point),
                            .is_queued = true };
    for (size_t i = 0; i < waiter->candidates.count && waiter->product != PRODUCT_RIDE; i++)
        if (((const struct known_car *)found[i].car)->is_sharer && found[i].car != called)
            kept[count++] = found[i];
    return (struct list){ kept, count };
}

/* With nobody in the queue for it, a waiter keeps the candidates that any other would have. A
 * booking or an order that is not yet due takes nobody's turn yet. */
static void waiter_call_next(struct waiter *waiter, struct lineup *lineup, GArray *queue)
{
    const struct queued *queued = (const struct queued *)queue->data;
    unsigned place = 0;
    while (place < queue->len && !waiter_can_have(waiter, &queued[place]))
        place++;
    if (place == queue->len)
        return;
    struct car *car = &lineup_car(lineup, queued[place].driver)->car;
    waiter->candidates = waiter_candidates_with(waiter, car, lineup->arena);
    /* A trip that may yet join another car leaves the head for the next to call as well. */
    if (waiter->candidates.count == 1 && waiter_calls_now(waiter, car))
        g_array_remove_index(queue, place);
}

void lineup_add_queue(struct lineup *lineup, const json_t *asked, const json_t *drivers)
{
    g_autoptr(GArray) queue = queue_read(drivers, lineup->arena);
    for (size_t i = 0; i < lineup->waiters->len; i++) {
        struct waiter *waiter = lineup_waiter(lineup, i);
        if (g_strcmp0(waiter->queue, json_get_text(asked, "zone")) != 0 ||
            strcmp(waiter->city, json_get_text(asked, "id")) != 0)
            continue;
        waiter_call_next(waiter, lineup, queue);
        waiter->queue = NULL;
    }
}

bool lineup_add_plans(struct lineup *lineup, json_t *plans)
{
    const char *id = NULL;
    json_t *given = NULL;
    json_keep(lineup->arena, json_incref(plans));
    json_object_foreach (plans, id, given) {
        struct known_car *known = g_hash_table_lookup(lineup->cars, id);
        struct plan plan = { 0 };
        if (!known || schema_read(&plan_schema, given, SCHEMA_LENIENT, lineup->arena, &plan))
            return false;
        known->product = plan.product;
        known->car.capacity = plan.capacity;
        known->car.stops_version = plan.stops_version;
        known->car.stops = plan.stops;
    }
    return true;
}

/* A car may have taken other work since geo-svc last heard of it. */
static void waiter_drop_taken(struct waiter *waiter)
{
    struct candidate *candidates = waiter->candidates.items;
    size_t kept = 0;
    for (size_t i = 0; i < waiter->candidates.count; i++) {
        const struct known_car *known = (const struct known_car *)candidates[i].car;
        if (known->car.stops.count == 0 ||
            (known->product == waiter->product && known->product != PRODUCT_RIDE))
            candidates[kept++] = candidates[i];
    }
    waiter->candidates.count = kept;
}

struct round lineup_round(const struct lineup *lineup, struct travel_model *travel)
{
    for (size_t i = 0; i < lineup->waiters->len; i++)
        waiter_drop_taken(lineup_waiter(lineup, i));
    return (struct round){ lineup_waiter(lineup, 0), lineup->waiters->len,
                           g_hash_table_size(lineup->cars), travel };
}
