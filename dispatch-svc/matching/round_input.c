/* Reads waiting trips, search results and lists of stops from JSON into the structs that
 * core/matching decides on. */
#include "matching/round_input.h"

#define TIME_FIELD(type, member, fallback_) DEFAULTED(type, member, fallback_, -INFINITY, INFINITY)

static const struct field trip_fields[] = {
    FIELD(struct waiting_trip, id, .max = 64),
    FIELD(struct waiting_trip, product, .choices = products),
    FIELD(struct waiting_trip, pickup, .schema = &point_schema),
    FIELD(struct waiting_trip, dropoff, .schema = &point_schema),
    FIELD(struct waiting_trip, needs, .schema = &needs_schema),
    FIELD(struct waiting_trip, dispatch, .schema = &dispatch_rules_schema),
    FIELD(struct waiting_trip, pool, .optional = true, .schema = &pool_terms_schema),
    FIELD(struct waiting_trip, delivery, .optional = true, .schema = &delivery_terms_schema),
    TIME_FIELD(struct waiting_trip, searched_s, 0),
    TIME_FIELD(struct waiting_trip, duration_s, 0),
    TIME_FIELD(struct waiting_trip, ready_s, 0),
    TIME_FIELD(struct waiting_trip, patience_s, INFINITY),
    FIELD(struct waiting_trip, city, .max = CITY_ID_MAX),
    FIELD(struct waiting_trip, queue, .optional = true, .max = 64),
    FIELD(struct waiting_trip, excluded, .max = INFINITY),
};
static const struct schema trip_schema = SCHEMA(struct waiting_trip, trip_fields);

static const struct field stop_fields[] = {
    FIELD(struct stop, trip_id, .max = 64),
    FIELD(struct stop, place, .schema = &point_schema),
    FIELD(struct stop, load, .min = -SEATS_MAX, .max = SEATS_MAX),
    TIME_FIELD(struct stop, ready_s, 0),
    TIME_FIELD(struct stop, due_s, INFINITY),
    TIME_FIELD(struct stop, ride_s, INFINITY),
    FIELD(struct stop, load_max, .optional = true, .max = SEATS_MAX),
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

struct round_input round_input_new(struct arena *arena)
{
    return (struct round_input){
        arena,
        arena_own(arena, g_array_new(false, true, sizeof(struct waiting_trip)),
                  (GDestroyNotify)g_array_unref),
        .cars = arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                          (GDestroyNotify)g_hash_table_unref),
        .busy_car_ids = json_keep(arena, json_array()),
    };
}

bool round_input_add_trips(struct round_input *input, json_t *page)
{
    const json_t *listed = json_keep(input->arena, json_incref(json_object_get(page, "trips")));
    for (size_t i = 0; i < json_array_size(listed); i++) {
        struct waiting_trip trip = { 0 };
        if (schema_read(&trip_schema, json_array_get(listed, i), SCHEMA_LENIENT, input->arena,
                        &trip))
            return false;
        g_array_append_val(input->trips, trip);
    }
    return true;
}

void round_input_group_by_cell(struct round_input *input)
{
    input->groups =
        search_groups_by_cell(round_input_trip(input, 0), input->trips->len, input->arena);
}

void round_input_group_rivals(struct round_input *input)
{
    input->groups = search_groups_of_rivals(round_input_trip(input, 0), input->trips->len,
                                            g_hash_table_size(input->cars), input->arena);
}

void round_input_group_to_deepen(struct round_input *input)
{
    input->groups =
        search_groups_to_deepen(round_input_trip(input, 0), input->trips->len, input->arena);
}

json_t *round_input_searches(const struct round_input *input, size_t first, size_t end)
{
    json_t *searches = json_array();
    for (size_t i = first; i < end; i++) {
        struct search_terms terms[TRIP_SEARCHES_MAX];
        size_t count =
            search_group_searches(&g_array_index(input->groups, struct search_group, i), terms);
        for (size_t j = 0; j < count; j++)
            json_array_append_new(searches, schema_write(&search_terms_schema, &terms[j]));
    }
    return searches;
}

struct round_car *round_input_car(struct round_input *input, const json_t *driver)
{
    struct round_car *found_car = g_hash_table_lookup(input->cars, json_get_text(driver, "id"));
    if (found_car)
        return found_car;
    found_car = ARENA_NEW(input->arena, struct round_car, 1);
    found_car->car.id = arena_printf(input->arena, "%s", json_get_text(driver, "id"));
    found_car->car.index = g_hash_table_size(input->cars);
    found_car->car.place.point =
        (struct point){ json_get_number(driver, "lat"), json_get_number(driver, "lon") };
    g_hash_table_insert(input->cars, (char *)found_car->car.id, found_car);
    return found_car;
}

static GPtrArray *round_input_cars(struct round_input *input, const json_t *drivers, bool sharing)
{
    GPtrArray *cars = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const json_t *driver = json_array_get(drivers, i);
        struct round_car *found_car = round_input_car(input, driver);
        if (sharing && !found_car->has_stops)
            json_array_append(input->busy_car_ids, json_object_get(driver, "id"));
        found_car->has_stops |= sharing;
        g_ptr_array_add(cars, &found_car->car);
    }
    return cars;
}

void round_input_add_candidates(struct round_input *input, size_t first, size_t end,
                                const json_t *results)
{
    size_t read = 0;
    for (size_t i = first; i < end; i++) {
        const struct search_group *group = &g_array_index(input->groups, struct search_group, i);
        struct search_terms terms[TRIP_SEARCHES_MAX];
        for (size_t j = 0, count = search_group_searches(group, terms); j < count; j++) {
            g_autoptr(GPtrArray) cars =
                round_input_cars(input, json_array_get(results, read++), j > 0);
            search_group_add_candidates(group, j, cars, input->arena);
            input->most_found = MAX(input->most_found, j == 0 ? cars->len : 0);
        }
    }
}

bool round_input_add_plans(struct round_input *input, json_t *plans)
{
    const char *id = NULL;
    json_t *given = NULL;
    json_keep(input->arena, json_incref(plans));
    json_object_foreach (plans, id, given) {
        struct round_car *found_car = g_hash_table_lookup(input->cars, id);
        struct plan plan = { 0 };
        if (!found_car || schema_read(&plan_schema, given, SCHEMA_LENIENT, input->arena, &plan))
            return false;
        found_car->product = plan.product;
        found_car->car.capacity = plan.capacity;
        found_car->car.stops_version = plan.stops_version;
        found_car->car.stops = plan.stops;
    }
    return true;
}

/* Drops the candidates whose stops this trip cannot join. A car may have taken other work since
 * geo-svc last heard of it. */
static void trip_drop_taken_cars(struct waiting_trip *trip)
{
    struct candidate *candidates = trip->candidates.items;
    size_t kept = 0;
    for (size_t i = 0; i < trip->candidates.count; i++) {
        const struct round_car *found_car = (const struct round_car *)candidates[i].car;
        if (found_car->car.stops.count == 0 ||
            (found_car->product == trip->product && found_car->product != PRODUCT_RIDE))
            candidates[kept++] = candidates[i];
    }
    trip->candidates.count = kept;
}

struct round round_input_finish(const struct round_input *input, struct travel_model *travel)
{
    for (size_t i = 0; i < input->trips->len; i++)
        trip_drop_taken_cars(round_input_trip(input, i));
    return (struct round){ round_input_trip(input, 0), input->trips->len,
                           g_hash_table_size(input->cars), travel };
}
