/* Each shard has an epoch of its own, which redis/geo/epoch.lua keeps. A copy believes nothing that
 * comes over a new connection until it has read the epoch there. */
#include "drivers/epoch.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "routes.h"
#include "store/store.h"

enum { POLL_MS = 250, WANTED_PER_POLL = 200 };

/* What trip-svc last noted. */
struct epoch_input {
    const char *epoch;
    int64_t first_version;
    bool resent;
};

static const struct field epoch_fields[] = {
    FIELD(struct epoch_input, epoch, .optional = true, .max = 100000),
    FIELD(struct epoch_input, first_version, .optional = true, .max = 0xffffffffffff),
    FIELD(struct epoch_input, resent, .optional = true),
};
const struct schema epoch_schema = SCHEMA(struct epoch_input, epoch_fields);

struct shard {
    const char *tag; /* interned */
    uint64_t connection;
    uint64_t reading; /* its number, since one that has been overtaken must not be heeded */
    int64_t believed_from, refilled_at_ms;
};

static struct {
    GSList *shards; /* as each last answered */
    uint64_t readings, changes;
    bool was_whole; /* at the last poll */

    /* How often states have been missed, and how often that had been when the epochs were last
     * renewed. The process that this one replaces may have missed some, and died before it could
     * say so. */
    uint64_t spoiled, renewed;
} epochs = { .spoiled = 1 };

/* A reading of every shard. */
struct poll {
    struct shard *shards;
    size_t count;
    uint64_t renewing;
    redis_step then;
};

/* A reading of one, in the course of another request. */
struct glance {
    struct shard shard;
    request_step then;
    void *state; /* the caller's */
};

void epoch_spoil(void)
{
    epochs.spoiled++;
}

static struct shard *shard_behind(uint64_t connection)
{
    for (const GSList *at = epochs.shards; at && connection; at = at->next)
        if (((struct shard *)at->data)->connection == connection)
            return at->data;
    return NULL;
}

static struct shard *shard_tagged(const char *tag)
{
    for (const GSList *at = epochs.shards; at; at = at->next)
        if (((struct shard *)at->data)->tag == tag)
            return at->data;
    return NULL;
}

int64_t epoch_believed_from(uint64_t connection)
{
    const struct shard *shard = shard_behind(connection);
    return shard ? shard->believed_from : INT64_MAX;
}

uint64_t epoch_changes(void)
{
    return epochs.changes;
}

bool epoch_lacks_drivers(const char *area, int64_t period_ms)
{
    uint64_t connection = area ? redis_connection_of(area) : 0;
    int64_t since_ms = clock_wall_ms() - period_ms;
    for (const GSList *at = epochs.shards; at; at = at->next) {
        const struct shard *shard = at->data;
        bool is_new = shard->connection != redis_connection_of(shard->tag);
        if ((!area || connection == redis_connection_of(shard->tag)) &&
            (is_new || shard->refilled_at_ms > since_ms))
            return true;
    }
    return false;
}

static void shard_forget(struct shard *shard)
{
    epochs.shards = g_slist_remove(epochs.shards, shard);
    g_free(shard);
}

static struct shard shard_to_read(const char *tag)
{
    return (struct shard){ g_intern_string(tag), redis_connection_of(tag), ++epochs.readings };
}

static void shard_note(struct shard shard, redis_value answer)
{
    const struct shard *known = shard_tagged(shard.tag);
    if (!answer || shard.connection != redis_connection_of(shard.tag) ||
        (known && known->reading > shard.reading))
        return;
    shard.believed_from = value_integer(value_item(answer, 1));
    shard.refilled_at_ms = value_integer(value_item(answer, 2));
    epochs.changes += epoch_believed_from(shard.connection) != shard.believed_from;
    shard_forget(shard_tagged(shard.tag));
    shard_forget(shard_behind(shard.connection));
    epochs.shards = g_slist_prepend(epochs.shards, g_memdup2(&shard, sizeof shard));
}

/* A cluster takes states while a shard is out of reach, so one that is back may have missed some.
 * A lone server has not, since trip-svc goes on sending whatever it did not take. */
static const char *shard_order(const struct shard *shard, bool renews)
{
    const struct shard *known = shard_tagged(shard->tag);
    if (redis_has_shards() && known && known->connection != shard->connection)
        return "doubt";
    return renews ? "renew" : "keep";
}

/* `noted` is NULL unless it is trip-svc that asks. With no city yet, nobody can have been lost. */
static void redis_read_epoch(struct redis_call *call, const struct shard *shard, bool renews,
                             const struct epoch_input *noted)
{
    g_autofree char *unused_name = g_uuid_string_random();
    bool has_mentions = g_str_has_suffix(MENTIONED_KEY, shard->tag);
    size_t cities = 0;
    cities_by_size(&cities);
    redis_script(call, "geo/epoch.lua", 3 + has_mentions);
    redis_shard_key(call, "epoch", shard->tag);
    redis_shard_key(call, "refill", shard->tag);
    redis_shard_key(call, "wanted", shard->tag);
    if (has_mentions)
        redis_text(call, MENTIONED_KEY);
    redis_text(call, unused_name);
    redis_text(call, shard_order(shard, renews));
    redis_integer(call, clock_wall_ms());
    redis_integer(call, cities > 0);
    redis_integer(call, noted ? WANTED_PER_POLL : 0);
    redis_text(call, noted && noted->epoch ? noted->epoch : "");
    redis_integer(call, noted ? noted->first_version : 0);
    redis_integer(call, noted && noted->resent);
}

static struct next glance_on_read(struct request *request, const redis_value *values)
{
    const struct glance *glance = request->state;
    shard_note(glance->shard, values[0]);
    request->state = glance->state;
    return glance->then(request);
}

/* A shard that has yet to be read on its present connection counts as lacking drivers already. */
struct next await_area_epoch(struct request *request, const char *area, request_step then)
{
    const struct shard *known = shard_behind(redis_connection_of(area));
    if (!known)
        return then(request);
    struct glance *glance = ARENA_NEW(&request->arena, struct glance, 1);
    *glance = (struct glance){ shard_to_read(known->tag), then, request->state };
    request->state = glance;
    struct redis_call *call = redis_partial_call_new(request);
    redis_read_epoch(call, &glance->shard, false, NULL);
    return await_redis(call, glance_on_read);
}

static struct next poll_on_read(struct request *request, const redis_value *values)
{
    const struct poll *poll = request->state;
    epochs.was_whole = redis_is_whole();
    for (size_t i = 0; i < poll->count; i++) {
        epochs.was_whole &= values[i] != NULL;
        shard_note(poll->shards[i], values[i]);
    }
    if (epochs.was_whole)
        epochs.renewed = MAX(epochs.renewed, poll->renewing);
    return poll->then(request, values);
}

/* Sending everything again is of no use until the shard that missed something is back. */
static struct next await_poll(struct request *request, const struct epoch_input *noted,
                              redis_step then)
{
    g_autoptr(GPtrArray) tags = redis_shard_tags();
    bool renews = epochs.spoiled > epochs.renewed && epochs.was_whole && redis_is_whole() &&
                  redis_has_shards();
    struct poll *poll = request->state = ARENA_NEW(&request->arena, struct poll, 1);
    *poll = (struct poll){ ARENA_NEW(&request->arena, struct shard, tags->len), tags->len,
                           renews ? epochs.spoiled : 0, then };
    struct redis_call *call = redis_partial_call_new(request);
    for (unsigned i = 0; i < tags->len; i++) {
        poll->shards[i] = shard_to_read(tags->pdata[i]);
        redis_read_epoch(call, &poll->shards[i], renews, noted);
    }
    return await_redis(call, poll_on_read);
}

static struct next epoch_run(struct request *request)
{
    if (!jobs_are_ready())
        return request_fail(request, PROBLEM_unavailable, "the cities are still being loaded");
    return await_poll(request, NULL, redis_done);
}

struct job epoch_job = { "epoch", POLL_MS, epoch_run };

static struct next epoch_reply(struct request *request, const redis_value *values)
{
    g_autoptr(GString) names = g_string_new("");
    json_t *wanted = json_array();
    for (size_t i = 0; i < ((const struct poll *)request->state)->count; i++) {
        if (!values[i])
            continue;
        g_string_append_printf(names, "%s%s", names->len ? " " : "",
                               value_text(value_item(values[i], 0)));
        redis_value drivers = value_item(values[i], 3);
        for (size_t j = 0; j < value_count(drivers); j++)
            json_array_append_new(wanted, json_string(value_text(value_item(drivers, j))));
    }
    return reply_json(request, 200,
                      json_pack("{s:s, s:b, s:o}", "epoch", names->str, "whole", epochs.was_whole,
                                "wanted", wanted));
}

/* Calls run only from trip-svc to here, so the reply also names the drivers whose states are
 * wanted. */
struct next epoch_post(struct request *request, const void *input)
{
    return await_poll(request, input, epoch_reply);
}
