/* Answers POST /v1/quotes with a ride's price, the wait for the nearest car, and an id that holds
 * the price for a while. */
#include "api/domain/search_terms.h"
#include "base/clock.h"
#include "booking/pricing.h"
#include "booking/quote_id.h"
#include "routes.h"
#include "travel/maps/map_travel.h"

/* On a map the nearest car may not be the soonest, as when it is across a river. */
enum { CARS_COMPARED = 6 };

/* Returns the seconds that the soonest of the empty cars needs to reach the pickup, or NULL if
 * there is no car. Shared cars are left out, since one may be full or going the wrong way. OSRM is
 * not asked, as the cars' positions are blurred. */
static json_t *pickup_eta_json(struct request *request, const json_t *results)
{
    const struct priced_ride *priced = request->state;
    const json_t *cars = json_array_get(results, 0);
    struct place pickup = { ((const struct ride_input *)request->input)->pickup };
    struct map_travel *maps = map_travel_new(city_maps_hold(&request->arena), clock_wall_ms(),
                                             &estimated_travel, &request->arena);
    double soonest_s = INFINITY;
    for (size_t i = 0; i < json_array_size(cars); i++) {
        const json_t *car = json_array_get(cars, i);
        struct place at = { { json_get_number(car, "lat"), json_get_number(car, "lon") } };
        soonest_s = fmin(soonest_s, maps->travel.time_s(&maps->travel, at, pickup));
    }
    return isfinite(soonest_s)
               ? json_integer(llround(soonest_s * priced->city.dispatch.travel_factor))
               : NULL;
}

static struct next quote_on_cars(struct request *request, int status, json_t *answer)
{
    const struct priced_ride *priced = request->state;
    json_t *wait_s = pickup_eta_json(request, json_object_get(answer, "results"));
    json_int_t eta_s = json_integer_value(wait_s) + json_get_integer(priced->price, "duration_s");
    int64_t expires_at_ms = clock_wall_ms() + settings.quote_s * 1000;
    json_t *quote = json_pack("{s:o, s:s, s:o?, s:I, s:o}", "id",
                              quote_id_sign(request, priced->price, expires_at_ms), "city",
                              priced->city.id, "pickup_eta_s", wait_s, "eta_s", eta_s, "expires_at",
                              json_timestamp(expires_at_ms));
    if (!answer || json_get_boolean(answer, "partial"))
        json_object_set_new(quote, "partial", json_true());
    json_object_update(quote, priced->price);
    json_object_update(quote, priced->time);
    json_object_set(quote, "tariff", json_object_get(json_object_get(quote, "billing"), "tariff"));
    json_object_del(quote, "billing");
    return reply_json(request, 200, quote);
}

/* The price does not depend on the search, so a quote is still given, marked `partial`, when the
 * search fails. */
static struct next quote_without_cars(struct request *request, enum problem problem)
{
    return quote_on_cars(request, 0, NULL);
}

static struct next quote_on_priced(struct request *request, const struct priced_ride *priced)
{
    const struct ride_input *ride = request->input;
    const struct dispatch_rules *rules = &priced->city.dispatch;
    bool has_map = city_maps_find(city_maps_hold(&request->arena), priced->city.id);
    struct search_terms nearest = { ride->pickup, (double)MAX(rules->radius_m, rules->max_radius_m),
                                    has_map ? CARS_COMPARED : 1, ride_needs(ride),
                                    .blurred = true };
    request->state = (void *)priced;
    request->on_failure = quote_without_cars;
    return await_peer(
        request, geo_svc, "/internal/searches",
        json_pack("{s:[o]}", "searches", schema_write(&search_terms_schema, &nearest)),
        quote_on_cars);
}

struct next quote_post(struct request *request, const void *input)
{
    return await_priced_ride(request, quote_on_priced);
}
