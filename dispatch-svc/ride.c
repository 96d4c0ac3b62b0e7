/* Reads a ride, finds its city, and prices it. */
#include "ride.h"

#include "core/fare.h"
#include "core/travel.h"
#include "routes.h"

enum { RIDE_MAX_M = 1000 * 1000 };

static const char *const products[] = { "ride", NULL };

static const struct field ride_fields[] = {
    FIELD(struct ride_input, pickup, .schema = &point_schema),
    FIELD(struct ride_input, dropoff, .schema = &point_schema),
    FIELD(struct ride_input, product, .optional = true, .choices = products),
    FIELD(struct ride_input, seats, .optional = true, .fallback = 1, .min = 1, .max = SEATS_MAX),
    FIELD(struct ride_input, vehicle_class, .optional = true, .fallback = NO_CHOICE,
          .choices = vehicle_classes),
    FIELD(struct ride_input, features, .optional = true, .choices = vehicle_features),
    FIELD(struct ride_input, rider_id, .optional = true, .min = 1, .max = PERSON_ID_MAX),
    /* A quote has all but these two. */
    FIELD(struct ride_input, quote_id, .optional = true, .min = 1, .max = 1024),
    FIELD(struct ride_input, note, .optional = true, .max = 500),
};
const struct schema ride_request_schema = SCHEMA(struct ride_input, ride_fields);
const struct schema quote_schema = { ride_fields, G_N_ELEMENTS(ride_fields) - 2,
                                     sizeof(struct ride_input) };

static const struct field city_fields[] = {
    FIELD(struct city, id, .max = CITY_ID_MAX),
    FIELD(struct city, currency, .max = 3),
    FIELD(struct city, tariff, .schema = &tariff_schema),
    FIELD(struct city, dispatch, .schema = &dispatch_rules_schema),
};
static const struct schema city_schema = SCHEMA(struct city, city_fields);

struct city_question {
    city_step then;
    struct city city;
};

static struct next city_on_found(struct request *request, int status, json_t *answer)
{
    struct city_question *question = request->state;
    json_keep(&request->arena, json_incref(answer));
    if (schema_read(&city_schema, answer, SCHEMA_LENIENT, &request->arena, &question->city))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");

    const struct ride_input *ride = request->input;
    if (point_distance_m(ride->pickup, ride->dropoff) > RIDE_MAX_M)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is over 1000 km from the pickup.");
    return question->then(request, &question->city);
}

/* Nothing has been written yet, whatever became of the question. */
static struct next city_on_failure(struct request *request, enum problem problem)
{
    return reply_problem(request,
                         problem == PROBLEM_outcome_unknown ? PROBLEM_unavailable : problem, NULL);
}

struct next await_city(struct request *request, city_step then)
{
    const struct ride_input *ride = request->input;
    if (request->caller.role == ROLE_OPERATOR && !ride->rider_id)
        return reply_fault(request, "rider_id", "is required of an operator");
    if (request->caller.role != ROLE_OPERATOR && ride->rider_id &&
        strcmp(ride->rider_id, request->caller.id) != 0)
        return reply_problem(request, PROBLEM_forbidden,
                             "Only an operator may book for somebody else.");

    struct city_question *question = request->state =
        ARENA_NEW(&request->arena, struct city_question, 1);
    question->then = then;
    request->on_failure = city_on_failure;
    return await_peer(request, geo_svc, "/internal/city", json_point(ride->pickup), city_on_found);
}

const char *ride_rider(const struct request *request)
{
    const struct ride_input *ride = request->input;
    return ride->rider_id ? ride->rider_id : request->caller.id;
}

/* A rider who names no class expects a car. */
struct needs ride_needs(const struct ride_input *ride)
{
    unsigned cars = ((1U << CLASS_COUNT) - 1) & ~(1U << CLASS_MOTORBIKE);
    return (struct needs){ ride->vehicle_class == NO_CHOICE ? cars : 1U << ride->vehicle_class,
                           ride->seats, ride->features };
}

struct price ride_price(const struct ride_input *ride, const struct city *city)
{
    struct leg leg = travel_estimate(ride->pickup, ride->dropoff);
    struct price price = { 0, city->currency, llround(leg.distance_m), llround(leg.duration_s) };
    price.amount = fare_amount(&city->tariff, price.distance_m, price.duration_s);
    return price;
}

json_t *ride_json(const struct ride_input *ride)
{
    struct needs needs = ride_needs(ride);
    return json_pack("{s:s, s:o, s:o, s:o}", "product", products[ride->product], "pickup",
                     json_point(ride->pickup), "dropoff", json_point(ride->dropoff), "needs",
                     schema_write(&needs_schema, &needs));
}

json_t *price_json(const struct price *price)
{
    return json_pack("{s:{s:I, s:s}, s:I, s:I}", "fare", "amount", (json_int_t)price->amount,
                     "currency", price->currency, "distance_m", (json_int_t)price->distance_m,
                     "duration_s", (json_int_t)price->duration_s);
}
