/* Stores trackers' alarms, and finds the position and city of an alarm for trip-svc. */
#include "trackers/alarms.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "drivers/lookup.h"
#include "io/postgres/postgres.h"

enum { ALARMS_MAX = 100 };

/* An alarm to be placed. It has either the sender's `position`, or the `driver_id` of the car whose
 * position is wanted. */
struct alarm_query {
    const char *id, *driver_id;
    struct point position;
};

struct alarms_input {
    struct list alarms, collected;
};

static const struct field alarm_query_fields[] = {
    FIELD(struct alarm_query, id, .max = 64),
    FIELD(struct alarm_query, driver_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct alarm_query, position, .optional = true, .schema = &point_schema),
};
static const struct schema alarm_query_schema = SCHEMA(struct alarm_query, alarm_query_fields);

static const struct field alarm_places_fields[] = {
    FIELD(struct alarms_input, alarms, .max = ALARMS_MAX, .schema = &alarm_query_schema),
};
static const struct field collected_fields[] = {
    FIELD(struct alarms_input, collected, .max = ALARMS_MAX),
};
const struct schema alarm_places_schema = SCHEMA(struct alarms_input, alarm_places_fields);
const struct schema collected_schema = SCHEMA(struct alarms_input, collected_fields);

static json_t *city_json_at(struct point point)
{
    const struct city *city = city_at(point);
    return json_pack("{s:s*}", "city", city ? city->id : NULL);
}

static json_t *place_json(struct point point, int64_t at_ms)
{
    json_t *place = city_json_at(point);
    json_object_set_new(place, "position", json_point(point));
    json_object_set_new(place, "position_at", json_timestamp(at_ms));
    return place;
}

static char *message_digest(const struct request *request, const char *query)
{
    const GString *body = request->http.body;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)query, -1);
    if (body)
        g_checksum_update(digest, (const guchar *)body->str, (gssize)body->len);
    return g_strndup(g_checksum_get_string(digest), 32);
}

/* A message that is sent again is known by its digest. One that has no time in it cannot be told
 * from a new press of the button, and is taken for one, which is the safer mistake. */
struct next await_tracker_alarm(struct request *request, const struct tracker_alarm *alarm,
                                const char *query, row_step then)
{
    g_autofree char *digest = alarm->is_dated ? message_digest(request, query) : NULL;
    int64_t now_ms = clock_wall_ms();
    int64_t at_ms = alarm->at_ms > 0 ? MIN(alarm->at_ms, now_ms) : now_ms;
    request->urgent = true;
    return await_pg(request, "geo.tracker_alarm_add",
                    json_pack("{s:s, s:s*, s:o*}", "driver_id", request->caller.id, "digest",
                              digest, "place",
                              alarm->has_point ? place_json(alarm->point, at_ms) : NULL),
                    then);
}

/* An alarm is left out if its car has no known position. If `cars` is NULL, no car has one. */
static struct next places_reply(struct request *request, const struct record *cars)
{
    const struct list *alarms = &((const struct alarms_input *)request->input)->alarms;
    json_t *places = json_array();
    for (size_t i = 0, car = 0; i < alarms->count; i++) {
        const struct alarm_query *alarm = (const struct alarm_query *)alarms->items + i;
        const struct fix *fix = alarm->driver_id && cars ? &cars[car++].fix : NULL;
        if (alarm->driver_id && !(fix && fix->arrived_ms))
            continue;
        json_t *place = fix ? place_json(fix->point, MIN(fix->at_ms, fix->arrived_ms))
                            : city_json_at(alarm->position);
        json_object_set_new(place, "id", json_string(alarm->id));
        json_array_append_new(places, place);
    }
    return reply_json(request, 200, json_pack("{s:o}", "places", places));
}

static struct next places_on_failure(struct request *request, enum problem problem)
{
    return places_reply(request, NULL);
}

struct next alarm_places_post(struct request *request, const void *input)
{
    const struct list *alarms = &((const struct alarms_input *)input)->alarms;
    const char **drivers = ARENA_NEW(&request->arena, const char *, alarms->count);
    size_t count = 0;
    for (size_t i = 0; i < alarms->count; i++) {
        const struct alarm_query *alarm = (const struct alarm_query *)alarms->items + i;
        if (alarm->driver_id)
            drivers[count++] = alarm->driver_id;
    }
    if (count == 0)
        return places_reply(request, NULL);
    request->on_failure = places_on_failure;
    return await_records(request, (struct list){ drivers, count }, places_reply);
}
