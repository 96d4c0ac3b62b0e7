/* Shares demand snapshots through Redis, and keeps them in each copy's memory, so that a report or
 * a quote needs no call to read one. */
#include "demand/snapshots.h"

#include "api/domain/city.h"
#include "cities/city_index.h"
#include "store/store.h"

/* A snapshot expires unless it is renewed, because old demand is no guide. */
enum { LIFE_IN_INTERVALS = 3, LIFE_MIN_MS = 5000 };

/* The snapshots, by area. Each also holds the `name` of its version in Redis. */
static GHashTable *snapshots;

const json_t *snapshot_of(const char *area)
{
    return snapshots ? g_hash_table_lookup(snapshots, area) : NULL;
}

const json_t *snapshot_advice(const json_t *snapshot, const char *driver)
{
    return snapshot ? json_object_get(json_object_get(snapshot, "advice"), driver) : NULL;
}

double snapshot_surge(const json_t *snapshot, struct point point)
{
    struct geohash_name cell = geohash_name(geohash_encode(point, MAP_PRECISION));
    const json_t *cells = json_object_get(snapshot, "cells");
    return fmax(1, json_get_number(json_object_get(cells, cell.text), "surge"));
}

static int64_t city_interval_ms(const struct city *city)
{
    return json_get_integer(json_object_get(city->settings, "demand"), "window_s") * 1000 /
           OUTLOOKS_PER_WINDOW;
}

/* The cities may change while Redis answers, so the request keeps what it asked as its state. */
static struct list *queries_new(struct request *request)
{
    struct list *list = request->state = ARENA_NEW(&request->arena, struct list, 1);
    const struct city *cities = cities_by_size(&list->count);
    struct snapshot_query *queries = list->items =
        ARENA_NEW(&request->arena, struct snapshot_query, list->count);
    for (size_t i = 0; i < list->count; i++)
        queries[i] =
            (struct snapshot_query){ cities[i].id, json_get_text(snapshot_of(cities[i].id), "name"),
                                     cities[i].revision, city_interval_ms(&cities[i]) };
    return list;
}

static struct next snapshots_on_read(struct request *request, const struct snapshot *read)
{
    const struct list *queries = request->state;
    GHashTable *current = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    for (size_t i = 0; i < queries->count; i++) {
        if (!read[i].name)
            continue;
        const char *city = ((const struct snapshot_query *)queries->items)[i].city;
        json_t *snapshot = read[i].text ? json_loads(read[i].text, 0, NULL)
                                        : json_incref((json_t *)snapshot_of(city));
        json_object_set_new(snapshot, "name", json_string(read[i].name));
        g_hash_table_insert(current, (char *)city, snapshot);
    }
    g_clear_pointer(&snapshots, g_hash_table_unref);
    snapshots = current;
    return job_done(request);
}

/* Without Redis the snapshots are dropped, since a surge that nobody can renew must not stay on. */
static struct next snapshots_on_failure(struct request *request, enum problem problem)
{
    g_clear_pointer(&snapshots, g_hash_table_unref);
    return reply_problem(request, problem, NULL);
}

static struct next snapshots_poll(struct request *request)
{
    const struct list *queries = queries_new(request);
    request->on_failure = snapshots_on_failure;
    return store_snapshots_read(request, queries->items, queries->count, snapshots_on_read);
}

struct job snapshots_job = { "outlooks", 500, snapshots_poll };

static struct next due_on_claimed(struct request *request, const int64_t *won)
{
    const struct list *queries = request->state;
    json_t *due = json_array();
    for (size_t i = 0; i < queries->count; i++) {
        const struct city *city =
            city_find(((const struct snapshot_query *)queries->items)[i].city);
        if (won[i] > 0 && city)
            json_array_append(due, city->settings);
    }
    return reply_json(request, 200, json_pack("{s:o}", "cities", due));
}

/* Lists the cities whose next snapshot the caller should make. Each city goes to one copy of
 * dispatch-svc in each interval, and again at once when its settings change. */
struct next snapshots_due_post(struct request *request, const void *input)
{
    const struct list *queries = queries_new(request);
    return store_snapshots_claim(request, queries->items, queries->count, due_on_claimed);
}

struct snapshot_input {
    const char *city;
    json_t *outlook;
};

static const struct field snapshot_fields[] = {
    FIELD(struct snapshot_input, city, .max = CITY_ID_MAX),
    FIELD(struct snapshot_input, outlook),
};
const struct schema snapshot_schema = SCHEMA(struct snapshot_input, snapshot_fields);

static struct next snapshot_on_stored(struct request *request)
{
    job_wake(&snapshots_job, 20);
    return reply_empty(request);
}

struct next snapshot_post(struct request *request, const void *input)
{
    const struct snapshot_input *given = input;
    const struct city *city = city_find(given->city);
    if (!city)
        return reply_empty(request);
    const char *text = arena_own(&request->arena, json_text(given->outlook), g_free);
    int64_t life_ms = MAX(LIFE_MIN_MS, LIFE_IN_INTERVALS * city_interval_ms(city));
    return store_snapshot_write(request, city->id, text, life_ms, snapshot_on_stored);
}
