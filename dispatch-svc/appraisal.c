/* Finds a ride's city, and prices it. */
#include "core/fare.h"
#include "quote.h"
#include "roadbook.h"
#include "routes.h"

enum { RIDE_MAX_M = 1000 * 1000 };

struct appraising {
    struct appraisal appraisal;
    double surge;
    appraisal_step then;
};

static json_t *price_json(const struct ride_input *ride, const struct city_settings *city,
                          struct leg leg, double surge)
{
    json_int_t distance_m = llround(leg.distance_m);
    json_int_t duration_s = llround(leg.duration_s);
    bool pooled = ride->product == PRODUCT_POOL;
    json_int_t amount = fare_adjusted(fare_amount(&city->tariff, distance_m, duration_s), surge,
                                      pooled ? city->pool.discount_percent : 0);
    return json_pack(
        "{s:{s:I, s:s}, s:f, s:I, s:I, s:o*, s:o*}", "fare", "amount", amount, "currency",
        city->currency, "surge", surge, "distance_m", distance_m, "duration_s", duration_s, "pool",
        pooled ? schema_write(&pool_terms_schema, &city->pool) : NULL, "delivery",
        ride->product == PRODUCT_DELIVERY ? schema_write(&delivery_terms_schema, &city->delivery)
                                          : NULL);
}

static struct next appraisal_on_leg(struct request *request, struct leg leg)
{
    const struct ride_input *ride = request->input;
    struct appraising *appraising = request->state;
    const struct city_settings *city = &appraising->appraisal.city;
    leg.duration_s *= city->dispatch.travel_factor;
    if (ride->product == PRODUCT_DELIVERY && leg.duration_s > (double)city->delivery.freshness_s)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is too far for the order to arrive fresh.");
    appraising->appraisal.price =
        json_keep(&request->arena, price_json(ride, city, leg, appraising->surge));
    return appraising->then(request, &appraising->appraisal);
}

static struct next appraisal_by_quote(struct request *request)
{
    struct appraising *appraising = request->state;
    enum problem problem = PROBLEM_none;
    json_t *price = quote_redeem(request, &problem);
    if (!price)
        return reply_problem(request, problem, NULL);
    appraising->appraisal.price = json_keep(&request->arena, price);
    return appraising->then(request, &appraising->appraisal);
}

static struct next appraisal_on_city(struct request *request, int status, json_t *answer)
{
    struct appraising *appraising = request->state;
    struct city_settings *city = &appraising->appraisal.city;
    json_keep(&request->arena, json_incref(answer));
    if (schema_read(&city_settings_schema, answer, SCHEMA_LENIENT, &request->arena, city))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");
    /* A cap that has just been lowered holds at once. */
    appraising->surge = surge_capped(json_get_number(answer, "surge"), city->demand.surge_max);

    const struct ride_input *ride = request->input;
    if (!(city->products & 1U << ride->product))
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The pickup's city does not offer this product.");
    if (point_distance_m(ride->pickup, ride->dropoff) > RIDE_MAX_M)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is over 1000 km from the pickup.");
    return ride->quote_id ? appraisal_by_quote(request)
                          : await_leg(request, ride->pickup, ride->dropoff, appraisal_on_leg);
}

/* Nothing has been written yet, whatever became of the question. */
static struct next appraisal_on_failure(struct request *request, enum problem problem)
{
    return reply_problem(request,
                         problem == PROBLEM_outcome_unknown ? PROBLEM_unavailable : problem, NULL);
}

struct next await_appraisal(struct request *request, appraisal_step then)
{
    const struct ride_input *ride = request->input;
    if (request->caller.role == ROLE_OPERATOR && !ride->rider_id)
        return reply_fault(request, "rider_id", "is required of an operator");
    if (request->caller.role != ROLE_OPERATOR && ride->rider_id &&
        strcmp(ride->rider_id, request->caller.id) != 0)
        return reply_problem(request, PROBLEM_forbidden,
                             "Only an operator may book for somebody else.");
    if (ride->product == PRODUCT_DELIVERY && ride->seats > 1)
        return reply_fault(request, "seats", "does not apply to a delivery");

    struct appraising *appraising = request->state =
        ARENA_NEW(&request->arena, struct appraising, 1);
    appraising->then = then;
    request->on_failure = appraisal_on_failure;
    return await_peer(request, geo_svc, "/internal/city", json_point(ride->pickup),
                      appraisal_on_city);
}
