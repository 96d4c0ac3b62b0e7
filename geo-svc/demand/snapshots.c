/* Keeps outlooks in Redis and in every copy's memory, so that they cost a report no call. */
#include "demand/snapshots.h"

#include "api/domain/city.h"
#include "cities/city_index.h"
#include "routes.h"
#include "store/store.h"

/* One that is not renewed is soon no guide. */
enum { LIFE_IN_INTERVALS = 3, LIFE_MIN_MS = 5000 };

/* By area. Each also holds the `name` that it has in Redis. */
static GHashTable *outlooks;

const json_t *snapshot_of(const char *area)
{
    return outlooks ? g_hash_table_lookup(outlooks, area) : NULL;
}

const json_t *snapshot_advice(const json_t *outlook, const char *driver)
{
    return outlook ? json_object_get(json_object_get(outlook, "advice"), driver) : NULL;
}

double snapshot_surge(const json_t *outlook, struct point point)
{
    struct geohash_name cell = geohash_name(geohash_encode(point, MAP_PRECISION));
    const json_t *cells = json_object_get(outlook, "cells");
    return fmax(1, json_get_number(json_object_get(cells, cell.text), "surge"));
}

static int64_t city_interval_ms(const struct city *city)
{
    return json_get_integer(json_object_get(city->settings, "demand"), "window_s") * 1000 /
           OUTLOOKS_PER_WINDOW;
}

/* The atlas may change while Redis answers, so the request remembers whom it asked about. */
static const struct city *cities_note(struct request *request, size_t *count)
{
    const struct city *cities = cities_by_size(count);
    const char **ids = request->state = ARENA_NEW(&request->arena, const char *, *count + 1);
    for (size_t i = 0; i < *count; i++)
        ids[i] = cities[i].id;
    return cities;
}

static struct next outlooks_on_read(struct request *request, const redis_value *values)
{
    GHashTable *current = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    const char *const *ids = request->state;
    for (size_t i = 0; ids[i]; i++) {
        if (value_count(values[i]) == 0)
            continue;
        json_t *outlook = value_count(values[i]) > 1
                              ? json_loads(value_text(value_item(values[i], 1)), 0, NULL)
                              : json_incref((json_t *)snapshot_of(ids[i]));
        json_object_set_new(outlook, "name", json_string(value_text(value_item(values[i], 0))));
        g_hash_table_insert(current, (char *)ids[i], outlook);
    }
    g_clear_pointer(&outlooks, g_hash_table_unref);
    outlooks = current;
    return job_done(request);
}

/* A surge that nobody can renew must not stay on. */
static struct next outlooks_on_failure(struct request *request, enum problem problem)
{
    g_clear_pointer(&outlooks, g_hash_table_unref);
    return reply_problem(request, problem, NULL);
}

static struct next outlooks_poll(struct request *request)
{
    size_t count = 0;
    const struct city *cities = cities_note(request, &count);
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        redis_script(call, "geo/outlook_read.lua", 1);
        redis_area_key(call, cities[i].id, "outlook");
        redis_text(call, json_get_text(snapshot_of(cities[i].id), "name") ?: "");
    }
    request->on_failure = outlooks_on_failure;
    return await_redis(call, outlooks_on_read);
}

struct job snapshots_job = { "outlooks", 500, outlooks_poll };

static struct next due_on_claimed(struct request *request, const redis_value *values)
{
    json_t *due = json_array();
    const char *const *ids = request->state;
    for (size_t i = 0; ids[i]; i++)
        if (values[i] && value_length(values[i]) == 0 && city_find(ids[i]))
            json_array_append(due, city_find(ids[i])->settings);
    return reply_json(request, 200, json_pack("{s:o}", "cities", due));
}

/* Each city goes to one asker in each interval, and again at once when its settings change. */
struct next snapshots_due_post(struct request *request, const void *input)
{
    size_t count = 0;
    const struct city *cities = cities_note(request, &count);
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *part = g_strdup_printf("drawn:%" G_GINT64_FORMAT, cities[i].revision);
        redis_command(call, "SET");
        redis_area_key(call, cities[i].id, part);
        redis_text(call, "taken");
        redis_text(call, "NX");
        redis_text(call, "GET");
        redis_text(call, "PX");
        redis_integer(call, city_interval_ms(&cities[i]));
    }
    return await_redis(call, due_on_claimed);
}

struct outlook_input {
    const char *city;
    json_t *outlook;
};

static const struct field outlook_fields[] = {
    FIELD(struct outlook_input, city, .max = CITY_ID_MAX),
    FIELD(struct outlook_input, outlook),
};
const struct schema snapshot_schema = SCHEMA(struct outlook_input, outlook_fields);

static struct next outlook_on_stored(struct request *request, const redis_value *values)
{
    job_wake(&snapshots_job, 20);
    return reply_empty(request);
}

struct next snapshot_post(struct request *request, const void *input)
{
    const struct outlook_input *given = input;
    const struct city *city = city_find(given->city);
    if (!city)
        return reply_empty(request);
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *text = json_text(given->outlook);
    struct redis_call *call = redis_call_new(request);
    redis_script(call, "geo/outlook_write.lua", 1);
    redis_area_key(call, city->id, "outlook");
    redis_text(call, name);
    redis_text(call, text);
    redis_integer(call, MAX(LIFE_MIN_MS, LIFE_IN_INTERVALS * city_interval_ms(city)));
    return await_redis(call, outlook_on_stored);
}
