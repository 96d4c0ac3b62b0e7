/* Makes and redeems quotes. An id is the terms in base64url, a dot, and a signature. */
#include "booking/quote.h"

#include "api/domain/search_terms.h"
#include "base/clock.h"
#include "core/travel/travel.h"
#include "routes.h"

#define QUOTE_PURPOSE "flagfall quote"

/* Keeps the places themselves out of the id, which may end up in anybody's logs. */
static const char *ride_digest(struct request *request)
{
    json_auto_t *bound = json_pack("[s, o]", ride_rider(request), ride_json(request->input));
    g_autofree char *text = json_text(bound);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[32] = '\0';
    return arena_own(&request->arena, digest, g_free);
}

static json_t *quote_id(struct request *request, json_t *price, int64_t expires_at_ms)
{
    json_auto_t *terms =
        json_pack("[s, I, O]", ride_digest(request), (json_int_t)expires_at_ms, price);
    g_autofree char *text = json_text(terms);
    g_autofree char *encoded = base64url_encode(text, strlen(text));
    g_autofree char *id = auth_sign(QUOTE_PURPOSE, encoded);
    return json_string(id);
}

json_t *quote_redeem(struct request *request, enum problem *problem)
{
    const char *id = ((const struct ride_input *)request->input)->quote_id;
    *problem = PROBLEM_quote_invalid;
    if (!auth_verify(QUOTE_PURPOSE, id))
        return NULL;

    size_t length = 0;
    g_autofree char *text = base64url_decode(id, strcspn(id, "."), &length);
    json_auto_t *terms = json_loadb(text, length, 0, NULL);
    const char *digest = NULL;
    json_int_t expires_at_ms = 0;
    json_t *price = NULL;
    if (json_unpack(terms, "[s, I, o]", &digest, &expires_at_ms, &price) != 0 ||
        strcmp(digest, ride_digest(request)) != 0)
        return NULL;
    *problem = PROBLEM_quote_expired;
    return clock_wall_ms() < expires_at_ms ? json_incref(price) : NULL;
}

/* Of the nearest empty car, since a shared one may have no room or be going the wrong way. By the
 * estimate alone, since its place is blurred. NULL without a car. */
static json_t *pickup_eta_json(const struct request *request, const json_t *results)
{
    const struct appraisal *appraisal = request->state;
    const json_t *car = json_array_get(json_array_get(results, 0), 0);
    if (!car)
        return NULL;
    struct point at = { json_get_number(car, "lat"), json_get_number(car, "lon") };
    struct leg leg = travel_estimate(at, ((const struct ride_input *)request->input)->pickup);
    return json_integer(llround(leg.duration_s * appraisal->city.dispatch.travel_factor));
}

static struct next quote_on_cars(struct request *request, int status, json_t *answer)
{
    const struct appraisal *appraisal = request->state;
    json_t *wait_s = pickup_eta_json(request, json_object_get(answer, "results"));
    json_int_t eta_s =
        json_integer_value(wait_s) + json_get_integer(appraisal->price, "duration_s");
    int64_t expires_at_ms = clock_wall_ms() + settings.quote_s * 1000;
    json_t *quote = json_pack("{s:o, s:s, s:o?, s:I, s:o}", "id",
                              quote_id(request, appraisal->price, expires_at_ms), "city",
                              appraisal->city.id, "pickup_eta_s", wait_s, "eta_s", eta_s,
                              "expires_at", json_timestamp(expires_at_ms));
    if (!answer || json_is_true(json_object_get(answer, "partial")))
        json_object_set_new(quote, "partial", json_true());
    json_object_update(quote, appraisal->price);
    json_object_update(quote, appraisal->time);
    json_object_set(quote, "tariff", json_object_get(json_object_get(quote, "billing"), "tariff"));
    json_object_del(quote, "billing");
    return reply_json(request, 200, quote);
}

static struct next quote_without_cars(struct request *request, enum problem problem)
{
    return quote_on_cars(request, 0, NULL);
}

static struct next quote_on_appraisal(struct request *request, const struct appraisal *appraisal)
{
    const struct ride_input *ride = request->input;
    const struct dispatch_rules *rules = &appraisal->city.dispatch;
    struct search_terms nearest = { ride->pickup, (double)MAX(rules->radius_m, rules->max_radius_m),
                                    1, ride_needs(ride), .blurred = true };
    request->state = (void *)appraisal;
    request->on_failure = quote_without_cars;
    return await_peer(
        request, geo_svc, "/internal/searches",
        json_pack("{s:[o]}", "searches", schema_write(&search_terms_schema, &nearest)),
        quote_on_cars);
}

struct next quote_post(struct request *request, const void *input)
{
    return await_appraisal(request, quote_on_appraisal);
}
