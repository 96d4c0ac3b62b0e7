/* The city that a replay plays in: its own, with timers scaled to the speed, unless one is there.
 */
#include <stdio.h>

#include "api/json.h"
#include "replay/replay.h"

#define OWN_CITY "replay"

/* The least that drivers can keep to, since they hear of an offer with their next report. */
enum { OFFER_MIN_S = 3, SEARCH_MIN_S = 4 * OFFER_MIN_S, SILENCE_MIN_S = 5 };

static json_t *stage_call(enum call call, const char *subject, json_t *body)
{
    struct fetched reply = client_await(&run.operator, call, subject, body);
    if (reply.fault)
        replay_fail("no reply from %s: %s", settings.url, reply.fault);
    if (!reply_is_success(&reply))
        replay_fail("%s answered %d to the %s call: %s", settings.url, reply.status,
                    call_name(call), json_get_text(reply.body, "detail") ?: "is it Flagfall?");
    return reply.body;
}

static int point_southmost_first(const void *one, const void *other)
{
    double difference = ((const struct point *)one)->lat - ((const struct point *)other)->lat;
    return (difference > 0) - (difference < 0);
}

/* The median by latitude, which a few stray rows do not move. */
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
    json_auto_t *place = stage_call(CALL_place, query, NULL);
    return g_strdup(json_get_text(place, "city"));
}

static struct dispatch_rules rules_read(json_t *dispatch)
{
    auto_arena arena = { 0 };
    struct dispatch_rules rules = { 0 };
    if (schema_read(&dispatch_rules_schema, dispatch, SCHEMA_LENIENT, &arena, &rules))
        replay_fail("the city's dispatch settings cannot be read");
    return rules;
}

static int64_t timer_scaled_s(int64_t usual_s, int64_t least_s)
{
    return MAX(llround((double)usual_s / settings.speed), least_s);
}

static json_t *rules_scaled(void)
{
    json_auto_t *given = json_pack("{s:s*}", "mode", settings.mode);
    struct dispatch_rules rules = rules_read(given);
    rules.offer_s = timer_scaled_s(rules.offer_s, OFFER_MIN_S);
    rules.search_s = timer_scaled_s(rules.search_s, SEARCH_MIN_S);
    rules.silence_s = timer_scaled_s(rules.silence_s, SILENCE_MIN_S);
    rules.no_show_s = timer_scaled_s(rules.no_show_s, 1);
    return schema_write(&dispatch_rules_schema, &rules);
}

static json_t *boundary_load(void)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!settings.boundary)
        replay_fail("no city serves these trips; give one's outline with --boundary");
    if (!g_file_get_contents(settings.boundary, &text, &length, &error))
        replay_fail("%s", error->message);
    g_autofree char *fault = NULL;
    json_t *boundary = json_parse(text, length, &fault);
    if (!boundary)
        replay_fail("%s is not GeoJSON in UTF-8: %s", settings.boundary, fault);
    return boundary;
}

/* Fares play no part in the figures, so one tariff does for any city. */
static void city_add(void)
{
    json_t *city = json_pack("{s:s, s:s, s:s, s:{s:i, s:i, s:i, s:i}, s:o, s:o}", "name", "Replay",
                             "currency", "USD", "timezone", "America/New_York", "tariff", "base",
                             250, "per_km", 155, "per_minute", 20, "minimum", 500, "dispatch",
                             rules_scaled(), "boundary", boundary_load());
    json_decref(stage_call(CALL_city_put, OWN_CITY, city));
}

void stage_set(void)
{
    run.city = city_serving(typical_pickup()) ?: g_strdup(OWN_CITY);
    run.owns_city = strcmp(run.city, OWN_CITY) == 0;
    if (run.owns_city)
        city_add();
    else
        printf("The city \"%s\" serves these trips. It is used as it is, with unscaled timers.\n",
               run.city);

    json_auto_t *city = stage_call(CALL_city_get, run.city, NULL);
    json_t *dispatch = json_object_get(city, "dispatch");
    run.rules = rules_read(dispatch);
    if (settings.mode && g_strcmp0(settings.mode, json_get_text(dispatch, "mode")) != 0)
        replay_fail("that city is not in %s mode; leave out --mode", settings.mode);
}

void stage_strike(void)
{
    if (run.owns_city)
        json_decref(client_await(&run.operator, CALL_city_delete, OWN_CITY, NULL).body);
}
