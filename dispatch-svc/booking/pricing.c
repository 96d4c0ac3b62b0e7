/* Prices a ride in three steps: asks geo-svc for the city, its zones and its surge; gets the
 * route's length and time; and hands all of that to price_json() in fares/price.c. */
#include "booking/pricing.h"

#include "base/clock.h"
#include "base/formats/time_zone.h"
#include "booking/quote_id.h"
#include "core/booking/local_time.h"
#include "fares/fare.h"
#include "fares/price.h"
#include "routes.h"
#include "travel/travel_times.h"

enum { RIDE_MAX_M = 1000 * 1000, AHEAD_MAX_DAYS = 366, BEHIND_MAX_MS = 60 * 1000 };

struct pricing_state {
    struct priced_ride priced;
    struct journey journey;
    priced_ride_step then;
};

static const struct field journey_fields[] = {
    FIELD(struct journey, surge, .max = INFINITY),
    FIELD(struct journey, pickup_zones, .schema = &zone_terms_schema, .max = INFINITY),
    FIELD(struct journey, dropoff_zones, .schema = &zone_terms_schema, .max = INFINITY),
    FIELD(struct journey, rank, .optional = true, .max = ZONE_ID_MAX),
    FIELD(struct journey, ends_in_city),
};
static const struct schema journey_schema = SCHEMA(struct journey, journey_fields);

static struct next pricing_on_way(struct request *request, const struct way *way)
{
    const struct ride_input *ride = request->input;
    struct pricing_state *pricing = request->state;
    const struct city_settings *city = &pricing->priced.city;
    struct journey *journey = &pricing->journey;
    journey->product = ride->product;
    journey->vehicle_class = ride->vehicle_class;
    journey->seats = ride->seats;
    journey->distance_m = llround(way->leg.distance_m);
    journey->duration_s = llround(way->leg.duration_s * city->dispatch.travel_factor);
    /* The cap is applied again here so that lowering it takes effect at once. A ride for later has
     * no surge, since today's shortage says nothing about that time. */
    journey->surge =
        pricing->priced.is_for_later ? 1 : surge_capped(journey->surge, city->demand.surge_max);
    if (ride->product == PRODUCT_DELIVERY &&
        city->dispatch.boarding_s + journey->duration_s > city->delivery.freshness_s)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is too far for the order to arrive fresh.");
    pricing->priced.price = json_keep(&request->arena, price_json(city, journey));
    json_object_set_new(pricing->priced.price, "source", json_string(travel_sources[way->source]));
    return pricing->then(request, &pricing->priced);
}

static struct next pricing_from_quote(struct request *request)
{
    struct pricing_state *pricing = request->state;
    enum problem problem = PROBLEM_none;
    json_t *price = quote_id_redeem(request, &problem);
    if (!price)
        return reply_problem(request, problem, NULL);
    pricing->priced.price = json_keep(&request->arena, price);
    return pricing->then(request, &pricing->priced);
}

/* Reads the rider's `pickup_at` on the city's clock. Returns what is wrong with it, or NULL. */
static const char *priced_ride_set_time(struct priced_ride *priced, const char *given,
                                        struct arena *arena)
{
    g_autoptr(GTimeZone) zone = time_zone_new(priced->city.timezone);
    int64_t at_ms = 0;
    const char *fault =
        zone ? local_time_read(given, zone, &at_ms) : "is in a time zone that this server lacks";
    int64_t ahead_ms = at_ms - clock_wall_ms();
    if (fault)
        return fault;
    if (ahead_ms < -BEHIND_MAX_MS || ahead_ms > AHEAD_MAX_DAYS * INT64_C(86400000))
        return "must be in the next 366 days";
    g_autofree char *local = local_time_format(at_ms, zone);
    priced->starts_at_ms = at_ms;
    priced->is_for_later = ahead_ms > priced->city.dispatch.lead_s * 1000;
    priced->time = json_keep(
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

static struct next pricing_check_ride(struct request *request)
{
    const struct ride_input *ride = request->input;
    struct pricing_state *pricing = request->state;
    struct priced_ride *priced = &pricing->priced;
    const struct zone_terms *closed = zones_find(pricing->journey.pickup_zones, ZONE_NO_PICKUP);
    priced->starts_at_ms = clock_wall_ms();
    const char *fault =
        ride->pickup_at ? priced_ride_set_time(priced, ride->pickup_at, &request->arena) : NULL;
    if (fault)
        return reply_fault(request, "pickup_at", fault);
    if (closed && ride->product != PRODUCT_DELIVERY)
        return reply_problem(
            request, PROBLEM_pickup_forbidden,
            arena_printf(&request->arena, "Nobody may be picked up in %s.", closed->name));
    if (!(priced->city.products & 1U << ride->product))
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The pickup's city does not offer this product.");
    if (point_distance_m(ride->pickup, ride->dropoff) > RIDE_MAX_M)
        return reply_problem(request, PROBLEM_outside_service_area,
                             "The drop-off is over 1000 km from the pickup.");
    priced->rank = pricing->journey.rank;
    struct way_question question = { ride->pickup, ride->dropoff, priced->starts_at_ms,
                                     priced->city.id };
    return ride->quote_id ? pricing_from_quote(request)
                          : await_way(request, question, pricing_on_way);
}

static struct next pricing_on_city(struct request *request, int status, json_t *answer)
{
    struct pricing_state *pricing = request->state;
    struct arena *arena = &request->arena;
    json_keep(arena, json_incref(answer));
    if (schema_read(&city_settings_schema, answer, SCHEMA_LENIENT, arena, &pricing->priced.city) ||
        schema_read(&journey_schema, answer, SCHEMA_LENIENT, arena, &pricing->journey))
        return request_fail(request, PROBLEM_internal_error, "geo-svc's city cannot be read");
    return pricing_check_ride(request);
}

struct next await_priced_ride(struct request *request, priced_ride_step then)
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

    struct pricing_state *pricing = request->state =
        ARENA_NEW(&request->arena, struct pricing_state, 1);
    pricing->then = then;
    json_t *question = json_point(ride->pickup);
    json_object_set_new(question, "dropoff", json_point(ride->dropoff));
    request->on_failure = reply_unchanged;
    return await_peer(request, geo_svc, "/internal/city", question, pricing_on_city);
}
