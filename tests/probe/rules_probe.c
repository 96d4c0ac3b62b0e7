/* Lets a scenario ask the C what it decides, to compare that with the SQL that guards it.
 * Usage: rules-probe RULE. It reads a JSON array of cases, and prints an array of answers. */
#include <stdio.h>

#include "base/assertion.h"
#include "core/matching/waiting_trip.h"

static struct arena arena;

static void member_read(json_t *object, const char *name, const struct schema *schema, void *target)
{
    json_t *member = json_object_get(object, name);
    if (member)
        ASSERT(!schema_read(schema, member, SCHEMA_LENIENT, &arena, target));
}

static struct new_trip new_trip_read(json_t *given)
{
    json_t *ride = json_object_get(given, "ride");
    struct waiting_trip trip = {
        "new",
        json_object_get(ride, "pool") ? PRODUCT_POOL : PRODUCT_DELIVERY,
        { json_get_point(ride, "pickup") },
        { json_get_point(ride, "dropoff") },
        .dispatch.travel_factor = 1,
        .searched_s = json_get_number(given, "searched_s"),
        .duration_s = json_get_number(ride, "duration_s"),
        .ready_s = json_get_number(given, "ready_s"),
        .patience_s = INFINITY,
    };
    member_read(ride, "needs", &needs_schema, &trip.needs);
    member_read(ride, "pool", &pool_terms_schema, &trip.pool);
    member_read(ride, "delivery", &delivery_terms_schema, &trip.delivery);
    return waiting_trip_promises(&trip, &estimated_travel);
}

static json_t *vehicle_answer(json_t *given)
{
    struct vehicle vehicle = { 0 };
    struct needs needs = { 0 };
    member_read(given, "vehicle", &vehicle_schema, &vehicle);
    member_read(given, "needs", &needs_schema, &needs);
    return json_boolean(vehicle_meets(&vehicle, &needs));
}

/* Jansson makes no number of INFINITY, so a promise that is not made is null. */
static json_t *promises_answer(json_t *given)
{
    struct new_trip trip = new_trip_read(given);
    return json_pack("[o?, o?, o?]", json_real(trip.pickup.due_s), json_real(trip.dropoff.due_s),
                     json_real(trip.dropoff.ride_s));
}

/* Where the trip goes in the `plan`, as [pickup, drop-off], or null if it has no room. */
static json_t *insertion_answer(json_t *given)
{
    const json_t *plan = json_object_get(given, "plan"), *listed = json_object_get(plan, "stops");
    struct stop stops[STOPS_MAX];
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *stop = json_array_get(listed, i);
        stops[i] = (struct stop){ json_get_text(stop, "trip_id"),
                                  { json_get_point(stop, "place") },
                                  json_get_integer(stop, "load"),
                                  0,
                                  INFINITY,
                                  INFINITY,
                                  json_get_integer(stop, "load_max") };
    }
    struct car car = { .place = stops[0].place,
                       .capacity = json_get_integer(plan, "capacity"),
                       .stops = { stops, json_array_size(listed) } };
    struct new_trip trip = new_trip_read(given);
    trip.pickup.due_s = trip.dropoff.due_s = trip.dropoff.ride_s = INFINITY;
    struct insertion found;
    return itinerary_insert(&car, &trip, &found)
               ? json_pack("[i, i]", (int)found.pickup_index, (int)found.dropoff_index)
               : json_null();
}

static json_t *distance_answer(json_t *given)
{
    return json_real(point_distance_m(json_get_point(given, "from"), json_get_point(given, "to")));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        json_t *(*answer)(json_t *given);
    } rules[] = { { "vehicle", vehicle_answer },
                  { "promises", promises_answer },
                  { "insertion", insertion_answer },
                  { "distance", distance_answer } };
    size_t rule = 0;
    while (rule < G_N_ELEMENTS(rules) && g_strcmp0(rules[rule].name, argv[1]) != 0)
        rule++;
    ASSERT(rule < G_N_ELEMENTS(rules));

    json_auto_t *cases = json_loadf(stdin, 0, NULL), *answers = json_array();
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_array_append_new(answers, rules[rule].answer(json_array_get(cases, i)));
    return json_dumpf(answers, stdout, 0) ? EXIT_FAILURE : EXIT_SUCCESS;
}
