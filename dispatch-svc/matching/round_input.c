/* Reads waiting trips, search results and lists of stops from JSON into the structs that
 * core/matching decides on. */
#include "matching/round_input.h"

#include "api/token.h"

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
    FIELD(struct waiting_trip, reserved, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct waiting_trip, holder, .optional = true, .max = PERSON_ID_MAX),
    TIME_FIELD(struct waiting_trip, promised_s, 0),
    FIELD(struct waiting_trip, version, .optional = true, .max = INT32_MAX),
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

static const struct field plan_fields[] = {
    FIELD(struct car, product, .choices = products),
    FIELD(struct car, capacity, .max = SEATS_MAX),
    FIELD(struct car, stops_version, .max = 0x1p53),
    FIELD(struct car, stops, .schema = &stop_schema, .max = STOPS_MAX),
};
static const struct schema plan_schema = SCHEMA(struct car, plan_fields);

struct round_input round_input_new(struct arena *arena)
{
    return (struct round_input){
        arena,
        arena_own(arena, g_array_new(false, true, sizeof(struct waiting_trip)),
                  (GDestroyNotify)g_array_unref),
        .cars = arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                          (GDestroyNotify)g_hash_table_unref),
        .unread_ids = json_keep(arena, json_array()),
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

/* A driver of whom trip-svc has no plan has the default vehicle. */
struct car *round_input_car(struct round_input *input, const char *id, const json_t *driver)
{
    struct car *car = g_hash_table_lookup(input->cars, id);
    if (car)
        return car;
    car = ARENA_NEW(input->arena, struct car, 1);
    *car = (struct car){ arena_printf(input->arena, "%s", id),
                         g_hash_table_size(input->cars),
                         { { json_get_number(driver, "lat"), json_get_number(driver, "lon") } },
                         .capacity = SEATS_DEFAULT,
                         .fix_age_s = json_get_number(driver, "age_s"),
                         .follows_advice = json_object_get(driver, "goal") != NULL,
                         .goal = { json_get_point(driver, "goal") } };
    g_hash_table_insert(input->cars, (char *)car->id, car);
    json_array_append_new(input->unread_ids, json_string(id));
    return car;
}

static GPtrArray *round_input_cars(struct round_input *input, const json_t *drivers)
{
    GPtrArray *cars = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        const json_t *driver = json_array_get(drivers, i);
        g_ptr_array_add(cars, round_input_car(input, json_get_text(driver, "id"), driver));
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
            g_autoptr(GPtrArray) cars = round_input_cars(input, json_array_get(results, read++));
            search_group_add_candidates(group, j, cars, input->arena);
            if (terms[j].joining == PRODUCT_RIDE)
                input->most_found = MAX(input->most_found, cars->len);
        }
    }
}

static struct driver driver_read(const json_t *plan)
{
    const json_t *booking = json_object_get(plan, "booking");
    return (struct driver){
        json_get_number(plan, "idle_s"),
        json_get_number(plan, "offers"),
        json_get_number(plan, "accepted"),
        json_get_number(plan, "answer_s"),
        json_object_get(plan, "home") != NULL,
        json_get_point(plan, "home"),
        { json_get_text(booking, "trip_id"),
          { json_get_point(booking, "place") },
          json_get_number(booking, "in_s") },
    };
}

bool round_input_add_plans(struct round_input *input, json_t *plans)
{
    const char *id = NULL;
    json_t *plan = NULL;
    json_keep(input->arena, json_incref(plans));
    json_object_foreach (plans, id, plan) {
        struct car *car = g_hash_table_lookup(input->cars, id);
        if (!car || schema_read(&plan_schema, plan, SCHEMA_LENIENT, input->arena, car))
            return false;
        car->driver = driver_read(plan);
    }
    return true;
}

static const char *trip_named_driver(const struct waiting_trip *trip)
{
    return trip->holder ?: trip->reserved;
}

json_t *round_input_named_drivers(const struct round_input *input)
{
    json_t *drivers = json_keep(input->arena, json_array());
    for (size_t i = 0; i < input->trips->len; i++)
        json_array_append_new(drivers, json_string(trip_named_driver(round_input_trip(input, i))));
    return drivers;
}

void round_input_add_positions(struct round_input *input, json_t *positions)
{
    const char *id = NULL;
    json_t *position = NULL;
    json_object_foreach (positions, id, position)
        round_input_car(input, id, position);
}

void round_input_add_named_candidates(struct round_input *input)
{
    for (size_t i = 0; i < input->trips->len; i++) {
        struct waiting_trip *trip = round_input_trip(input, i);
        const char *id = trip_named_driver(trip);
        struct car *car = id ? g_hash_table_lookup(input->cars, id) : NULL;
        if (!car)
            continue;
        struct candidate named = { car, point_distance_m(car->place.point, trip->pickup.point) };
        waiting_trip_add_candidates(trip, (struct list){ &named, 1 }, input->arena);
    }
}

struct round round_input_finish(const struct round_input *input, struct travel_model *travel)
{
    return (struct round){ round_input_trip(input, 0), input->trips->len,
                           g_hash_table_size(input->cars), travel };
}
