/* A replay uses the city that serves its trips, if there is one. Otherwise it adds its own, with
 * the timers scaled to its speed. */
#include "replay/city.h"

#include <stdio.h>

#include "api/json.h"
#include "input/options.h"
#include "replay/run.h"

#define OWN_CITY "replay"

/* A large fleet reports less often, and its calls wait longer for their turn. So the time to answer
 * an offer grows with the pause between reports. */
enum { REPORTS_PER_OFFER = 3, OFFERS_PER_SEARCH = 4, SILENCE_MIN_S = 5, ANSWER_MIN_S = 3 };
enum { WINDOW_MIN_S = 2, LEAD_MAX_S = 3600 };

static json_t *operator_call(enum call call, const char *subject, json_t *body)
{
    struct fetch_result reply = client_await(&run.operator, call, subject, body);
    if (reply.fault)
        usage_fail("no reply from %s: %s", settings.url, reply.fault);
    if (!reply_is_success(&reply))
        usage_fail("%s answered %d to the %s call: %s", settings.url, reply.status, call_name(call),
                   json_get_text(reply.body, "detail") ?: "is it Flagfall?");
    return reply.body;
}

static int point_southmost_first(const void *one, const void *other)
{
    double difference = ((const struct point *)one)->lat - ((const struct point *)other)->lat;
    return (difference > 0) - (difference < 0);
}

/* Returns the median pickup by latitude, which a few stray rows do not move. */
static struct point typical_pickup(void)
{
    size_t count = run.file->trips->len;
    g_autofree struct point *pickups = g_new(struct point, count);
    for (size_t i = 0; i < count; i++)
        pickups[i] = trip_file_at(run.file, i)->pickup;
    qsort(pickups, count, sizeof *pickups, point_southmost_first);
    return pickups[count / 2];
}

static char *city_serving(struct point point)
{
    g_autofree char *query = g_strdup_printf("lat=%.7f&lon=%.7f", point.lat, point.lon);
    json_auto_t *place = operator_call(CALL_place, query, NULL);
    return g_strdup(json_get_text(place, "city"));
}

static struct city_settings rules_read(json_t *city)
{
    auto_arena arena = { 0 };
    struct city_settings rules = { 0 };
    if (schema_read(&city_settings_schema, city, SCHEMA_LENIENT, &arena, &rules))
        usage_fail("the city's settings cannot be read");
    rules.id = rules.currency = rules.timezone = NULL;
    return rules;
}

static int64_t timer_scaled_s(int64_t usual_s, int64_t least_s)
{
    return MAX(llround((double)usual_s / settings.speed), least_s);
}

static void dispatch_scale(struct dispatch_rules *rules)
{
    rules->offer_s =
        timer_scaled_s(rules->offer_s, (REPORTS_PER_OFFER * run.report_ms + 999) / 1000);
    rules->search_s = timer_scaled_s(rules->search_s, OFFERS_PER_SEARCH * rules->offer_s);
    rules->silence_s = timer_scaled_s(rules->silence_s, SILENCE_MIN_S);
    rules->no_show_s = timer_scaled_s(rules->no_show_s, 1);
    rules->next_trip_s = timer_scaled_s(rules->next_trip_s, 1);
    rules->planning_s = timer_scaled_s(rules->planning_s, 1);
    rules->boarding_s = settings.ideal ? 0 : timer_scaled_s(rules->boarding_s, 1);
    rules->travel_factor = MAX(1 / settings.speed, 0.001);
}

static void rules_scale(struct city_settings *rules)
{
    dispatch_scale(&rules->dispatch);
    rules->pool.wait_s = timer_scaled_s(rules->pool.wait_s, 1);
    rules->pool.detour_s = timer_scaled_s(rules->pool.detour_s, 1);
    rules->delivery.answer_s = timer_scaled_s(rules->delivery.answer_s, ANSWER_MIN_S);
    rules->delivery.lead_s = timer_scaled_s(rules->delivery.lead_s, 1);
    rules->delivery.freshness_s = timer_scaled_s(rules->delivery.freshness_s, 1);
    rules->demand.window_s = timer_scaled_s(rules->demand.window_s, WINDOW_MIN_S);
}

/* The baseline gives no advice, and sends one courier at once for each order. */
static void rules_make_baseline(struct city_settings *rules)
{
    rules->demand.advice = false;
    rules->delivery.orders_max = 1;
    rules->delivery.lead_s = LEAD_MAX_S;
}

/* Fares play no part in the figures, so one tariff does for any city. */
static json_t *rules_json(void)
{
    json_auto_t *given = json_pack("{s:s, s:s, s:s, s:{s:i, s:i, s:i, s:i}, s:{s:s*, s:s*}}", "id",
                                   OWN_CITY, "timezone", "UTC", "currency", "USD", "tariff", "base",
                                   250, "per_km", 155, "per_minute", 20, "minimum", 500, "dispatch",
                                   "mode", settings.mode, "policy", settings.policy);
    struct city_settings rules = rules_read(given);
    if (rules.dispatch.policy == POLICY_NEAREST)
        rules_make_baseline(&rules);
    rules_scale(&rules);
    return schema_write(&city_settings_schema, &rules);
}

static json_t *boundary_load(void)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!settings.boundary)
        usage_fail("no city serves these trips; give one's outline with --boundary");
    if (!g_file_get_contents(settings.boundary, &text, &length, &error))
        usage_fail("%s", error->message);
    g_autofree char *fault = NULL;
    json_t *boundary = json_parse(text, length, &fault);
    if (!boundary)
        usage_fail("%s is not GeoJSON in UTF-8: %s", settings.boundary, fault);
    return boundary;
}

static void city_add(void)
{
    json_t *city = json_pack("{s:s, s:s, s:s, s:o}", "name", "Replay", "currency", "USD",
                             "timezone", "America/New_York", "boundary", boundary_load());
    json_object_update_new(city, rules_json());
    json_decref(operator_call(CALL_city_put, OWN_CITY, city));
}

static void option_confirm(const json_t *city, const char *name, const char *given)
{
    if (given && g_strcmp0(given, json_get_text(json_object_get(city, "dispatch"), name)) != 0)
        usage_fail("that city's %s is not %s; leave out --%s", name, given, name);
}

void city_set_up(void)
{
    run.city = city_serving(typical_pickup()) ?: g_strdup(OWN_CITY);
    run.owns_city = strcmp(run.city, OWN_CITY) == 0;
    if (run.owns_city)
        city_add();
    else
        printf("The city \"%s\" serves these trips. It is used as it is, with unscaled timers.\n",
               run.city);

    json_auto_t *city = operator_call(CALL_city_get, run.city, NULL);
    run.rules = rules_read(city);
    option_confirm(city, "mode", settings.mode);
    option_confirm(city, "policy", settings.policy);
}

void city_tear_down(void)
{
    if (run.owns_city)
        json_decref(client_await(&run.operator, CALL_city_delete, OWN_CITY, NULL).body);
}
