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

struct quoting {
    const struct priced_ride *priced;
    struct search_terms search;
    double soonest_s; /* of the cars found so far */
};

/* Times the drives of empty cars, and returns how far to search for sooner ones, or 0. Shared cars
 * are left out, since one may be full or going the wrong way. OSRM is not asked, as the cars'
 * positions are blurred. */
static double quoting_time_cars(struct quoting *quoting, const json_t *cars, struct arena *arena)
{
    struct map_travel *maps =
        map_travel_new(city_maps_hold(arena), clock_wall_ms(), &estimated_travel, arena);
    struct place pickup = { quoting->search.point };
    double furthest_m = 0;
    for (size_t i = 0; i < json_array_size(cars); i++) {
        const json_t *car = json_array_get(cars, i);
        struct place at = { { json_get_number(car, "lat"), json_get_number(car, "lon") } };
        double time_s = maps->travel.time_s(&maps->travel, at, pickup);
        quoting->soonest_s =
            fmin(quoting->soonest_s, time_s * quoting->priced->city.dispatch.travel_factor);
        furthest_m = fmax(furthest_m, point_distance_m(at.point, pickup.point));
    }
    bool may_be_more =
        quoting->search.limit == CARS_COMPARED && json_array_size(cars) == CARS_COMPARED;
    return may_be_more ? travel_deep_radius_m(quoting->soonest_s, furthest_m) : 0;
}

static struct next quote_reply(struct request *request, bool is_partial)
{
    const struct quoting *quoting = request->state;
    const struct priced_ride *priced = quoting->priced;
    json_t *wait_s =
        isfinite(quoting->soonest_s) ? json_integer(llround(quoting->soonest_s)) : NULL;
    json_int_t eta_s = json_integer_value(wait_s) + json_get_integer(priced->price, "duration_s");
    int64_t expires_at_ms = clock_wall_ms() + settings.quote_s * 1000;
    json_t *quote = json_pack("{s:o, s:s, s:o?, s:I, s:o}", "id",
                              quote_id_sign(request, priced->price, expires_at_ms), "city",
                              priced->city.id, "pickup_eta_s", wait_s, "eta_s", eta_s, "expires_at",
                              json_timestamp(expires_at_ms));
    if (is_partial)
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
    return quote_reply(request, true);
}

static struct next quote_search(struct request *request);

static struct next quote_on_cars(struct request *request, int status, json_t *answer)
{
    struct quoting *quoting = request->state;
    double deep_radius_m = quoting_time_cars(
        quoting, json_array_get(json_object_get(answer, "results"), 0), &request->arena);
    if (deep_radius_m == 0)
        return quote_reply(request, json_get_boolean(answer, "partial"));
    quoting->search.radius_m = fmin(quoting->search.radius_m, deep_radius_m);
    quoting->search.limit = DEEP_SEARCH_CARS;
    return quote_search(request);
}

static struct next quote_search(struct request *request)
{
    const struct quoting *quoting = request->state;
    request->on_failure = quote_without_cars;
    return await_peer(
        request, geo_svc, "/internal/searches",
        json_pack("{s:[o]}", "searches", schema_write(&search_terms_schema, &quoting->search)),
        quote_on_cars);
}

static struct next quote_on_priced(struct request *request, const struct priced_ride *priced)
{
    const struct ride_input *ride = request->input;
    const struct dispatch_rules *rules = &priced->city.dispatch;
    bool has_map = city_maps_find(city_maps_hold(&request->arena), priced->city.id);
    struct search_terms nearest = { ride->pickup, (double)MAX(rules->radius_m, rules->max_radius_m),
                                    has_map ? CARS_COMPARED : 1, ride_needs(ride),
                                    .blurred = true };
    struct quoting *quoting = request->state = ARENA_NEW(&request->arena, struct quoting, 1);
    *quoting = (struct quoting){ priced, nearest, INFINITY };
    return quote_search(request);
}

struct next quote_post(struct request *request, const void *input)
{
    return await_priced_ride(request, quote_on_priced);
}
