/* Looks for an entry in this process, then in Redis, and then in PostgreSQL. However many
 * requests miss the same entry, one of them fetches it while the others wait. */
#include "cache/cache.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "cache/winners.h"
#include "io/http/router.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "io/process/loop.h"
#include "io/redis/redis.h"

enum { PROCESS_LIFE_MS = 250, REDIS_LIFE_MS = 2000, PAGE_LIFE_MS = 500, WAITING_MAX = 16384 };

/* This many orders or bids for an item in each tick always reach PostgreSQL, whatever its entry
 * says. Another process may have just returned stock, and only a crowd is worth the risk of not
 * knowing that yet. */
enum { WRITES_NEVER_SHED = 8 };

struct entry {
    char *key;
    json_t *json;
    char *text; /* the reply for a caller who may know no winner */
    int64_t stale_at_ms;
    int writes;     /* the orders or bids that have consulted it since the last tick */
    GQueue waiting; /* the requests that wait while it is being fetched */
};

enum level { LEVEL_PROCESS, LEVEL_REDIS, LEVEL_POSTGRES, LEVEL_COUNT };

static struct {
    GHashTable *entries;
    size_t waiting;
    struct series *reads[LEVEL_COUNT];
} cache;

static void entry_free(void *context)
{
    struct entry *entry = context;
    json_decref(entry->json);
    g_free(entry->text);
    g_free(entry->key);
    g_free(entry);
}

static struct entry *entry_find_or_add(const char *key)
{
    struct entry *entry = g_hash_table_lookup(cache.entries, key);
    if (!entry) {
        entry = g_memdup2(&(struct entry){ g_strdup(key) }, sizeof *entry);
        g_hash_table_insert(cache.entries, entry->key, entry);
    }
    return entry;
}

static bool entry_is_fresh(const struct entry *entry)
{
    return entry && clock_steady_ms() < entry->stale_at_ms;
}

/* Versions never go back, so a slow read cannot undo a write that has overtaken it. */
static void entry_renew(struct entry *entry, json_t *json)
{
    if (json_get_integer(json, "version") < json_get_integer(entry->json, "version"))
        return;
    json_decref(entry->json);
    g_free(entry->text);
    entry->json = json_incref(json);
    entry->text = winners_hidden_text(json, NULL);
    entry->stale_at_ms = clock_steady_ms() + PROCESS_LIFE_MS;
}

static void redis_entry_key(struct redis_call *call, const struct entry *entry)
{
    g_autofree char *redis_key = g_strconcat("market:cache:", entry->key, NULL);
    redis_text(call, redis_key);
}

/* A list page has no version and no write replaces it, so Redis keeps it for a shorter time. */
static void entry_store_in_redis(const struct entry *entry)
{
    int64_t version = json_get_integer(entry->json, "version");
    struct redis_call *call = redis_call_new(request_new());
    redis_script(call, "market/cache_put.lua", 1);
    redis_entry_key(call, entry);
    redis_integer(call, version);
    g_autofree char *whole = json_text(entry->json);
    redis_text(call, whole);
    redis_integer(call, version ? REDIS_LIFE_MS : PAGE_LIFE_MS);
    await_redis(call, redis_done);
}

/* The key is the path that reads the item. */
char *cache_item_key(enum item_kind kind, const char *id)
{
    return g_strconcat(kind == ITEM_SALE ? "/v1/sales/" : "/v1/auctions/", id, NULL);
}

void cache_put(json_t *item)
{
    enum item_kind kind = json_object_get(item, "ticket_types") ? ITEM_SALE : ITEM_AUCTION;
    g_autofree char *key = cache_item_key(kind, json_get_text(item, "id"));
    struct entry *entry = entry_find_or_add(key);
    entry_renew(entry, item);
    entry_store_in_redis(entry);
}

const json_t *cache_item_for_shedding(const struct request *request, enum item_kind kind,
                                      const char *id)
{
    if (http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return NULL;
    g_autofree char *key = cache_item_key(kind, id);
    struct entry *entry = g_hash_table_lookup(cache.entries, key);
    return entry_is_fresh(entry) && ++entry->writes > WRITES_NEVER_SHED ? entry->json : NULL;
}

static struct next reply_entry(struct request *request, const struct entry *entry)
{
    return winners_any_visible(entry->json, &request->caller)
               ? reply_hiding_winners(request, entry->json)
               : reply_json_text(request, 200, entry->text);
}

/* Answers every request that waits for the entry. The one that fetched it is the first of them. */
static struct next entry_answer_waiters(struct request *fetcher, enum problem problem)
{
    struct entry *entry = fetcher->state;
    struct next next = { 0 };
    for (struct request *request; (request = g_queue_pop_head(&entry->waiting)); cache.waiting--)
        next = problem ? reply_problem(request, problem, NULL) : reply_entry(request, entry);
    return next;
}

static struct next entry_on_failure(struct request *request, enum problem problem)
{
    return entry_answer_waiters(request, problem_of_reading(problem));
}

static struct next entry_on_row(struct request *request, const struct row *row)
{
    if (!row->problem) {
        entry_renew(request->state, row_json(request, row));
        entry_store_in_redis(request->state);
    }
    return entry_answer_waiters(request, row->problem);
}

static struct next entry_from_postgres(struct request *request, enum problem unused)
{
    series_add(cache.reads[LEVEL_POSTGRES], 1);
    request->on_failure = entry_on_failure;
    return await_pg(request, request->route->variant, command_of(request), entry_on_row);
}

static struct next entry_on_redis(struct request *request, const redis_value *values)
{
    json_auto_t *json = json_loadb(value_text(values[0]), value_length(values[0]), 0, NULL);
    if (json)
        entry_renew(request->state, json);
    if (!entry_is_fresh(request->state))
        return entry_from_postgres(request, PROBLEM_none);
    series_add(cache.reads[LEVEL_REDIS], 1);
    return entry_answer_waiters(request, PROBLEM_none);
}

struct next cache_serve(struct request *request, const char *key)
{
    struct entry *entry = request->state = entry_find_or_add(key);
    if (entry_is_fresh(entry)) {
        series_add(cache.reads[LEVEL_PROCESS], 1);
        return reply_entry(request, entry);
    }
    if (cache.waiting >= WAITING_MAX)
        return reply_problem(request, PROBLEM_overloaded, NULL);
    cache.waiting++;
    g_queue_push_tail(&entry->waiting, request);
    if (entry->waiting.length > 1) {
        series_add(cache.reads[LEVEL_PROCESS], 1);
        return request_wait(request);
    }
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "HGET");
    redis_entry_key(call, entry);
    redis_text(call, "text");
    request->on_failure = entry_from_postgres;
    return await_redis(call, entry_on_redis);
}

/* A stale entry is kept for as long as Redis may still hold an older one, because its version is
 * what keeps that older one out. */
static gboolean entry_is_evictable(void *key, void *item, void *unused)
{
    const struct entry *entry = item;
    int64_t grace_ms = json_get_integer(entry->json, "version") ? REDIS_LIFE_MS : 0;
    return entry->waiting.length == 0 && clock_steady_ms() >= entry->stale_at_ms + grace_ms;
}

static void entry_reset_writes(void *key, void *entry, void *unused)
{
    ((struct entry *)entry)->writes = 0;
}

static void cache_on_tick(evutil_socket_t unused, short events, void *context)
{
    g_hash_table_foreach(cache.entries, entry_reset_writes, NULL);
    g_hash_table_foreach_remove(cache.entries, entry_is_evictable, NULL);
}

void cache_start(void)
{
    static const char *const levels[] = { "process", "redis", "postgres" };
    static struct metric reads = { "flagfall_cache_reads_total", METRIC_COUNTER,
                                   "Riders' reads of sales and auctions, by what answered." };
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        cache.reads[level] = metric_series(&reads, "level", levels[level]);
    cache.entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    timer_repeat(PROCESS_LIFE_MS, cache_on_tick, NULL);
}
