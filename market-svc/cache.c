/* Looks in each level in turn. However many requests miss one copy, one of them fetches it. */
#include "cache.h"

#include "base/clock.h"
#include "inputs.h"
#include "io/process/loop.h"
#include "io/redis/redis.h"
#include "routes.h"
#include "winners.h"

enum { PROCESS_LIFE_MS = 250, REDIS_LIFE_MS = 2000, PAGE_LIFE_MS = 500, WAITING_MAX = 16384 };

/* So many writes to an item are heard between two ticks, whatever its copy says. Another process
 * may have just returned stock, and only a crowd is worth the risk of not knowing that yet. */
enum { ALWAYS_HEARD = 8 };

struct copy {
    char *name;
    json_t *json;
    char *text; /* as a stranger is shown it */
    int64_t stale_at_ms;
    int writes;     /* that have asked for it since the last tick */
    GQueue waiting; /* requests, while it is being fetched */
};

enum level { LEVEL_PROCESS, LEVEL_REDIS, LEVEL_POSTGRES, LEVEL_COUNT };

static struct {
    GHashTable *copies;
    size_t waiting;
    struct series *reads[LEVEL_COUNT];
} cache;

static void copy_free(void *context)
{
    struct copy *copy = context;
    json_decref(copy->json);
    g_free(copy->text);
    g_free(copy->name);
    g_free(copy);
}

static struct copy *copy_named(const char *name)
{
    struct copy *copy = g_hash_table_lookup(cache.copies, name);
    if (!copy) {
        copy = g_memdup2(&(struct copy){ g_strdup(name) }, sizeof *copy);
        g_hash_table_insert(cache.copies, copy->name, copy);
    }
    return copy;
}

static bool copy_is_fresh(const struct copy *copy)
{
    return copy && clock_steady_ms() < copy->stale_at_ms;
}

static void copy_renew(struct copy *copy, json_t *json)
{
    if (json_get_integer(json, "version") < json_get_integer(copy->json, "version"))
        return;
    json_decref(copy->json);
    g_free(copy->text);
    copy->json = json_incref(json);
    copy->text = winners_hidden_text(json, NULL);
    copy->stale_at_ms = clock_steady_ms() + PROCESS_LIFE_MS;
}

static void redis_copy_key(struct redis_call *call, const struct copy *copy)
{
    g_autofree char *key = g_strconcat("market:cache:", copy->name, NULL);
    redis_text(call, key);
}

/* A page has no version, and no write replaces it, so it lives less long. */
static void copy_share(const struct copy *copy)
{
    int64_t version = json_get_integer(copy->json, "version");
    struct redis_call *call = redis_call_new(request_new());
    redis_script(call, "market/cache_put.lua", 1);
    redis_copy_key(call, copy);
    redis_integer(call, version);
    g_autofree char *whole = json_text(copy->json);
    redis_text(call, whole);
    redis_integer(call, version ? REDIS_LIFE_MS : PAGE_LIFE_MS);
    await_redis(call, redis_done);
}

/* Copies are named by the target that gets them. */
static char *item_name(const char *kind, const char *id)
{
    return g_strconcat("/v1/", kind, "/", id, NULL);
}

void cache_put(json_t *item)
{
    const char *kind = json_object_get(item, "ticket_types") ? "sales" : "auctions";
    g_autofree char *name = item_name(kind, json_get_text(item, "id"));
    struct copy *copy = copy_named(name);
    copy_renew(copy, item);
    copy_share(copy);
}

const json_t *cache_for_shedding(const struct request *request, const char *id)
{
    if (http_header(&request->http, HEADER_IDEMPOTENCY_KEY))
        return NULL;
    g_autofree char *name =
        item_name(request->route->handle == bid_place ? "auctions" : "sales", id);
    struct copy *copy = g_hash_table_lookup(cache.copies, name);
    return copy_is_fresh(copy) && ++copy->writes > ALWAYS_HEARD ? copy->json : NULL;
}

static struct next reply_shown(struct request *request, const json_t *shown)
{
    g_autofree char *text = winners_hidden_text(shown, &request->caller);
    return reply_json_text(request, 200, text);
}

static struct next reply_copy(struct request *request, const struct copy *copy)
{
    return winners_concern(copy->json, &request->caller)
               ? reply_shown(request, copy->json)
               : reply_json_text(request, 200, copy->text);
}

/* The request that fetches is the first of those that wait. */
static struct next copy_answer(struct request *fetcher, enum problem problem)
{
    struct copy *copy = fetcher->state;
    struct next next = { 0 };
    for (struct request *request; (request = g_queue_pop_head(&copy->waiting)); cache.waiting--)
        next = problem ? reply_problem(request, problem, NULL) : reply_copy(request, copy);
    return next;
}

static struct next copy_on_failure(struct request *request, enum problem problem)
{
    return copy_answer(request, problem_of_reading(problem));
}

static struct next copy_on_row(struct request *request, const struct row *row)
{
    if (!row->problem) {
        copy_renew(request->state, row_json(request, row));
        copy_share(request->state);
    }
    return copy_answer(request, row->problem);
}

static struct next copy_from_postgres(struct request *request, enum problem unused)
{
    series_add(cache.reads[LEVEL_POSTGRES], 1);
    request->on_failure = copy_on_failure;
    return await_pg(request, request->route->variant, command_of(request), copy_on_row);
}

static struct next copy_on_redis(struct request *request, const redis_value *values)
{
    json_auto_t *json = json_loadb(value_text(values[0]), value_length(values[0]), 0, NULL);
    if (json)
        copy_renew(request->state, json);
    if (!copy_is_fresh(request->state))
        return copy_from_postgres(request, PROBLEM_none);
    series_add(cache.reads[LEVEL_REDIS], 1);
    return copy_answer(request, PROBLEM_none);
}

/* However an item's target is spelled, it must find the copy that writes replace. */
static char *request_copy_name(const struct request *request)
{
    if (request->route->schema != &id_schema)
        return g_strdup(request->http.head->str);
    return item_name(g_str_has_prefix(request->route->path, "/v1/sales") ? "sales" : "auctions",
                     ((const struct id_input *)request->input)->id);
}

static struct next browse_on_row(struct request *request, const struct row *row)
{
    item_tag(request, row);
    return row->problem ? reply_row(request, row) : reply_shown(request, row_json(request, row));
}

/* Operators and merchants are few, are shown more, and must see their own changes. */
struct next sql_browse(struct request *request, const void *input)
{
    if (request->caller.role != ROLE_RIDER)
        return await_pg(request, request->route->variant, command_of(request), browse_on_row);
    g_autofree char *name = request_copy_name(request);
    struct copy *copy = request->state = copy_named(name);
    if (copy_is_fresh(copy)) {
        series_add(cache.reads[LEVEL_PROCESS], 1);
        return reply_copy(request, copy);
    }
    if (cache.waiting >= WAITING_MAX)
        return reply_problem(request, PROBLEM_overloaded, NULL);
    cache.waiting++;
    g_queue_push_tail(&copy->waiting, request);
    if (copy->waiting.length > 1) {
        series_add(cache.reads[LEVEL_PROCESS], 1);
        return request_wait(request);
    }
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "HGET");
    redis_copy_key(call, copy);
    redis_text(call, "text");
    request->on_failure = copy_from_postgres;
    return await_redis(call, copy_on_redis);
}

/* A stale copy stays for as long as Redis may hold an older one, which its version keeps out. */
static gboolean copy_is_spent(void *name, void *item, void *unused)
{
    const struct copy *copy = item;
    int64_t grace_ms = json_get_integer(copy->json, "version") ? REDIS_LIFE_MS : 0;
    return copy->waiting.length == 0 && clock_steady_ms() >= copy->stale_at_ms + grace_ms;
}

static void copy_forget_writes(void *name, void *copy, void *unused)
{
    ((struct copy *)copy)->writes = 0;
}

static void cache_on_tick(evutil_socket_t unused, short events, void *context)
{
    g_hash_table_foreach(cache.copies, copy_forget_writes, NULL);
    g_hash_table_foreach_remove(cache.copies, copy_is_spent, NULL);
}

void cache_start(void)
{
    static const char *const levels[] = { "process", "redis", "postgres" };
    static struct metric reads = { "flagfall_cache_reads_total", METRIC_COUNTER,
                                   "Riders' reads of sales and auctions, by what answered." };
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        cache.reads[level] = metric_series(&reads, "level", levels[level]);
    cache.copies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, copy_free);
    timer_repeat(PROCESS_LIFE_MS, cache_on_tick, NULL);
}
