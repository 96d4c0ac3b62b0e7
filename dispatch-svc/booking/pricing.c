/* Finds a ride's city, zones and time, and prices it. */
#include "base/clock.h"
#include "base/formats/time_zone.h"
#include "booking/quote.h"
#include "core/pricing/fare.h"
#include "core/pricing/local_time.h"
#include "core/pricing/price.h"
#include "routes.h"
#include "travel/travel_times.h"

enum { RIDE_MAX_M = 1000 * 1000, AHEAD_MAX_DAYS = 366, BEHIND_MAX_MS = 60 * 1000 };

struct appraising {
    struct appraisal appraisal;
    struct journey journey;
    appraisal_step then;
};

static const struct field journey_fields[] = {
    FIELD(struct journey, surge, .max = INFINITY),
    FIELD(struct journey, pickup_zones, .schema = &zone_terms_schema, .max = INFINITY),
    FIELD(struct journey, dropoff_zones, .schema = &zone_terms_schema, .max = INFINITY),
    FIELD(struct journey, rank, .optional = true, .max = ZONE_ID_MAX),
    FIELD(struct journey, ends_in_city),
};
static const struct schema journey_schema = SCHEMA(struct journey, journey_fields);

static struct next appraisal_on_leg(struct request *request, struct leg leg)
{
    const struct ride_input *ride = request->input;
    struct appraising *appraising = request->state;
    const struct city_settings *city = &appraising->appraisal.city;
    struct journey *journey = &appraising->journey;
    journey->product = ride->product;
    journey->vehicle_class = ride->vehicle_class;
    journey->seats = ride->seats;
    journey->distance_m = llround(leg.distance_m);
    journey->duration_s = llround(leg.duration_s * city->dispatch.travel_factor);
    /* A lowered cap holds at once. Today's shortage says nothing of a later day. */
    journey->surge = appraising->appraisal.is_for_later
                         ? 1
                         : surge_capped(journey->surge, city->demand.surge_max);
    if (ride->product == PRODUCT_DELIVERY && journey->duration_s > city->delivery.freshness_s)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is too far for the order to arrive fresh.");
    appraising->appraisal.price = json_keep(&request->arena, price_json(city, journey));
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

/* Returns the fault, or NULL. */
static const char *appraisal_set_time(struct appraisal *appraisal, const char *given,
                                      struct arena *arena)
{
    g_autoptr(GTimeZone) zone = time_zone_new(appraisal->city.timezone);
    int64_t at_ms = 0;
    const char *fault =
        zone ? local_time_read(given, zone, &at_ms) : "is in a time zone that this server lacks";
    int64_t ahead_ms = at_ms - clock_wall_ms();
    if (fault)
        return fault;
    if (ahead_ms < -BEHIND_MAX_MS || ahead_ms > AHEAD_MAX_DAYS * INT64_C(86400000))
        return "must be in the next 366 days";
    g_autofree char *local = local_time_format(at_ms, zone);
    appraisal->is_for_later = ahead_ms > appraisal->city.dispatch.lead_s * 1000;
    appraisal->time = json_keep(
        arena, json_pack("{s:o, s:s}", "pickup_at", json_timestamp(at_ms), "pickup_local", local));
    return NULL;
}

static const struct zone_terms *zones_find(struct list zones, int kind)
{
    for (size_t i = 0; i < zones.count; i++)
        if (((const struct zone_terms *)zones.items)[i].kind == kind)
            return (const struct zone_terms *)zones.items + i;
    return NULL;
}

static struct next appraisal_judge(struct request *request)
{
    const struct ride_input *ride = request->input;
    struct appraising *appraising = request->state;
    struct appraisal *appraisal = &appraising->appraisal;
    const struct zone_terms *closed = zones_find(appraising->journey.pickup_zones, ZONE_NO_PICKUP);
    const char *fault =
        ride->pickup_at ? appraisal_set_time(appraisal, ride->pickup_at, &request->arena) : NULL;
    if (fault)
        return reply_fault(request, "pickup_at", fault);
    if (closed && ride->product != PRODUCT_DELIVERY)
        return reply_problem(
            request, PROBLEM_pickup_forbidden,
            arena_printf(&request->arena, "Nobody may be picked up in %s.", closed->name));
    if (!(appraisal->city.products & 1U << ride->product))
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The pickup's city does not offer this product.");
    if (point_distance_m(ride->pickup, ride->dropoff) > RIDE_MAX_M)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is over 1000 km from the pickup.");
    appraisal->rank = appraising->journey.rank;
    return ride->quote_id ? appraisal_by_quote(request)
                          : await_leg(request, ride->pickup, ride->dropoff, appraisal_on_leg);
}

static struct next appraisal_on_city(struct request *request, int status, json_t *answer)
{
    struct appraising *appraising = request->state;
    struct arena *arena = &request->arena;
    json_keep(arena, json_incref(answer));
    if (schema_read(&city_settings_schema, answer, SCHEMA_LENIENT, arena,
                    &appraising->appraisal.city) ||
        schema_read(&journey_schema, answer, SCHEMA_LENIENT, arena, &appraising->journey))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");
    return appraisal_judge(request);
}

struct next await_appraisal(struct request *request, appraisal_step then)
{
    const struct ride_input *ride = request->input;
    if (request->caller.role == ROLE_OPERATOR && !ride->rider_id && !ride->passenger.name)
        return reply_fault(request, "rider_id",
                           "is required of an operator, unless there is a passenger");
    if (request->caller.role != ROLE_OPERATOR && ride->rider_id &&
        strcmp(ride->rider_id, request->caller.id) != 0)
        return reply_problem(request, PROBLEM_forbidden,
                             "Only an operator may book for somebody else.");
    if (ride->product == PRODUCT_DELIVERY && ride->seats > 1)
        return reply_fault(request, "seats", "does not apply to a delivery");
    if (ride->product != PRODUCT_RIDE && ride->pickup_at)
        return reply_fault(request, "pickup_at", "is only for a ride that is not shared");

    struct appraising *appraising = request->state =
        ARENA_NEW(&request->arena, struct appraising, 1);
    appraising->then = then;
    json_t *question = json_point(ride->pickup);
    json_object_set_new(question, "dropoff", json_point(ride->dropoff));
    request->on_failure = reply_unchanged;
    return await_peer(request, geo_svc, "/internal/city", question, appraisal_on_city);
}
