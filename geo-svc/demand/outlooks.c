/* Shares outlooks through Redis, and keeps them in each copy's memory, so that a report or
 * a quote needs no call to read one. */
#include "demand/outlooks.h"

#include "api/domain/city.h"
#include "cities/city_index.h"
#include "io/phones/link.h"
#include "store/store.h"

/* An outlook expires unless it is renewed, because old demand is no guide. */
enum { LIFE_IN_INTERVALS = 3, LIFE_MIN_MS = 5000 };

/* The outlooks, by area. Each also holds the `name` of its version in Redis. */
static GHashTable *outlooks;

const json_t *outlook_of(const char *area)
{
    return outlooks ? g_hash_table_lookup(outlooks, area) : NULL;
}

const json_t *outlook_advice(const json_t *outlook, const char *driver)
{
    return outlook ? json_object_get(json_object_get(outlook, "advice"), driver) : NULL;
}

const json_t *outlook_advised_from(const json_t *outlook, const char *driver)
{
    return json_object_get(json_object_get(outlook, "advised_from"), driver);
}

const json_t *outlook_followed_advice(const json_t *outlook, const char *driver, struct point at)
{
    const json_t *advice = outlook_advice(outlook, driver);
    const json_t *starts = json_object_get(outlook, "advised_from");
    return advice && advice_is_followed(json_get_point(starts, driver), at) ? advice : NULL;
}

double outlook_surge(const json_t *outlook, struct point point)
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

/* The cities may change while Redis answers, so the request keeps what it asked as its state. */
static struct list *queries_new(struct request *request)
{
    struct list *list = request->state = ARENA_NEW(&request->arena, struct list, 1);
    const struct city *cities = cities_by_size(&list->count);
    struct outlook_query *queries = list->items =
        ARENA_NEW(&request->arena, struct outlook_query, list->count);
    for (size_t i = 0; i < list->count; i++)
        queries[i] =
            (struct outlook_query){ cities[i].id, json_get_text(outlook_of(cities[i].id), "name"),
                                    cities[i].revision, city_interval_ms(&cities[i]) };
    return list;
}

/* Wakes the links of the drivers whom the first outlook advises, and the second does not advise
 * alike. */
static void advice_announce(const json_t *outlook, const json_t *other)
{
    const char *driver = NULL;
    json_t *advice = NULL;
    json_object_foreach (json_object_get(outlook, "advice"), driver, advice)
        if (!json_equal(advice, outlook_advice(other, driver)))
            links_wake(driver);
}

static void outlooks_announce(GHashTable *these, GHashTable *others)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, these);
    for (void *city, *outlook; g_hash_table_iter_next(&at, &city, &outlook);)
        if (outlook != g_hash_table_lookup(others, city))
            advice_announce(outlook, g_hash_table_lookup(others, city));
}

static GHashTable *outlooks_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
}

static void outlooks_replace(GHashTable *current)
{
    g_autoptr(GHashTable) earlier = outlooks ?: outlooks_new();
    outlooks = current;
    outlooks_announce(current, earlier);
    outlooks_announce(earlier, current);
}

static struct next outlooks_on_read(struct request *request, const struct outlook *read)
{
    const struct list *queries = request->state;
    GHashTable *current = outlooks_new();
    for (size_t i = 0; i < queries->count; i++) {
        if (!read[i].name)
            continue;
        const char *city = ((const struct outlook_query *)queries->items)[i].city;
        json_t *outlook = read[i].text ? json_loads(read[i].text, 0, NULL)
                                       : json_incref((json_t *)outlook_of(city));
        json_object_set_new(outlook, "name", json_string(read[i].name));
        g_hash_table_insert(current, (char *)city, outlook);
    }
    outlooks_replace(current);
    return job_done(request);
}

/* Without Redis the outlooks are dropped, since a surge that nobody can renew must not stay on. */
static struct next outlooks_on_failure(struct request *request, enum problem problem)
{
    outlooks_replace(outlooks_new());
    return reply_problem(request, problem, NULL);
}

static struct next outlooks_poll(struct request *request)
{
    const struct list *queries = queries_new(request);
    request->on_failure = outlooks_on_failure;
    return store_outlooks_read(request, queries->items, queries->count, outlooks_on_read);
}

struct job outlooks_job = { "outlooks", 500, outlooks_poll };

static struct next due_on_claimed(struct request *request, const int64_t *won)
{
    const struct list *queries = request->state;
    json_t *due = json_array();
    for (size_t i = 0; i < queries->count; i++) {
        const struct city *city = city_find(((const struct outlook_query *)queries->items)[i].city);
        if (won[i] > 0 && city)
            json_array_append(due, city->settings);
    }
    return reply_json(request, 200, json_pack("{s:o}", "cities", due));
}

/* Lists the cities whose next outlook the caller should make. Each city goes to one copy of
 * dispatch-svc in each interval, and again at once when its settings change. */
struct next outlooks_due_post(struct request *request, const void *input)
{
    const struct list *queries = queries_new(request);
    return store_outlooks_claim(request, queries->items, queries->count, due_on_claimed);
}

struct outlook_input {
    const char *city;
    json_t *outlook;
};

static const struct field outlook_fields[] = {
    FIELD(struct outlook_input, city, .max = CITY_ID_MAX),
    FIELD(struct outlook_input, outlook),
};
const struct schema outlook_schema = SCHEMA(struct outlook_input, outlook_fields);

static struct next outlook_on_stored(struct request *request)
{
    job_wake(&outlooks_job, 20);
    return reply_empty(request);
}

struct next outlook_post(struct request *request, const void *input)
{
    const struct outlook_input *given = input;
    const struct city *city = city_find(given->city);
    if (!city)
        return reply_empty(request);
    const char *text = arena_own(&request->arena, json_text(given->outlook), g_free);
    int64_t life_ms = MAX(LIFE_MIN_MS, LIFE_IN_INTERVALS * city_interval_ms(city));
    return store_outlook_write(request, city->id, text, life_ms, outlook_on_stored);
}
