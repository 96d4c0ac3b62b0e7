/* Polls each shard's epoch, which redis/geo/epoch.lua keeps. A copy believes nothing that comes
 * over a new connection until it has read the epoch there. */
#include "drivers/epoch.h"

#include "base/clock.h"
#include "cities/city_index.h"
#include "store/store.h"

enum { POLL_MS = 250 };

static const struct field epoch_fields[] = {
    FIELD(struct resend_progress, epoch, .optional = true, .max = 100000),
    FIELD(struct resend_progress, first_version, .optional = true, .max = PACKED_TIME_END - 1),
    FIELD(struct resend_progress, resent, .optional = true),
};
const struct schema epoch_schema = SCHEMA(struct resend_progress, epoch_fields);

struct shard_status {
    const char *tag; /* interned */
    uint64_t connection;
    uint64_t reading; /* the reading's number, so that an overtaken one can be ignored */
    int64_t believed_from, refilled_at_ms;
};

static struct {
    GSList *shards; /* as each last answered */
    uint64_t readings, changes;
    bool was_whole; /* at the last poll */

    /* How many writes shards have missed, and how many of those the last renewal of the epochs made
     * good. The count starts at 1, because the process that this one replaces may have died before
     * it could act on a missed write. */
    uint64_t missed_writes, renewed;
} tracking = { .missed_writes = 1 };

typedef struct next (*epochs_step)(struct request *request, const struct epoch *answers);

/* A reading of every shard. */
struct poll {
    struct shard_status *shards;
    size_t count;
    uint64_t renewing; /* the count of missed writes that it makes good */
    epochs_step then;
};

/* A reading of one shard, in the course of another request. */
struct refresh {
    struct shard_status shard;
    struct epoch_query query;
    request_step then;
    void *state; /* the caller's */
};

void epoch_note_missed_write(void)
{
    tracking.missed_writes++;
}

static struct shard_status *shard_behind(uint64_t connection)
{
    for (const GSList *at = tracking.shards; at && connection; at = at->next)
        if (((struct shard_status *)at->data)->connection == connection)
            return at->data;
    return NULL;
}

static struct shard_status *shard_tagged(const char *tag)
{
    for (const GSList *at = tracking.shards; at; at = at->next)
        if (((struct shard_status *)at->data)->tag == tag)
            return at->data;
    return NULL;
}

int64_t epoch_believed_from(uint64_t connection)
{
    const struct shard_status *shard = shard_behind(connection);
    return shard ? shard->believed_from : INT64_MAX;
}

uint64_t epoch_changes(void)
{
    return tracking.changes;
}

bool epoch_lacks_drivers(const char *area, int64_t period_ms)
{
    uint64_t connection = area ? store_connection(area) : 0;
    int64_t since_ms = clock_wall_ms() - period_ms;
    for (const GSList *at = tracking.shards; at; at = at->next) {
        const struct shard_status *shard = at->data;
        bool is_new = shard->connection != store_connection(shard->tag);
        if ((!area || connection == store_connection(shard->tag)) &&
            (is_new || shard->refilled_at_ms > since_ms))
            return true;
    }
    return false;
}

static void shard_forget(struct shard_status *shard)
{
    tracking.shards = g_slist_remove(tracking.shards, shard);
    g_free(shard);
}

static struct shard_status shard_to_read(const char *tag)
{
    return (struct shard_status){ g_intern_string(tag), store_connection(tag),
                                  ++tracking.readings };
}

static void shard_note(struct shard_status shard, const struct epoch *answer)
{
    const struct shard_status *known = shard_tagged(shard.tag);
    if (!answer->name || shard.connection != store_connection(shard.tag) ||
        (known && known->reading > shard.reading))
        return;
    shard.believed_from = answer->believed_from;
    shard.refilled_at_ms = answer->refilled_at_ms;
    tracking.changes += epoch_believed_from(shard.connection) != shard.believed_from;
    shard_forget(shard_tagged(shard.tag));
    shard_forget(shard_behind(shard.connection));
    tracking.shards = g_slist_prepend(tracking.shards, g_memdup2(&shard, sizeof shard));
}

/* A cluster goes on taking states while a shard is out of reach, so a shard that is back may have
 * missed some. A lone server has missed none, since trip-svc goes on sending whatever was not
 * taken. */
static struct epoch_query shard_query(const struct shard_status *shard, bool renews)
{
    const struct shard_status *known = shard_tagged(shard->tag);
    if (store_is_cluster() && known && known->connection != shard->connection)
        return (struct epoch_query){ shard->tag, EPOCH_DOUBT };
    return (struct epoch_query){ shard->tag, renews ? EPOCH_RENEW : EPOCH_KEEP };
}

/* While there is no city, an empty Redis is a new one, and has lost nobody. */
static bool any_city_exists(void)
{
    size_t count = 0;
    cities_by_size(&count);
    return count > 0;
}

static struct next refresh_on_read(struct request *request, const struct epoch *answer)
{
    const struct refresh *refresh = request->state;
    shard_note(refresh->shard, answer);
    request->state = refresh->state;
    return refresh->then(request);
}

/* A shard that has not been read on its present connection needs no refresh, since it counts as
 * lacking drivers already. */
struct next await_area_epoch(struct request *request, const char *area, request_step then)
{
    const struct shard_status *known = shard_behind(store_connection(area));
    if (!known)
        return then(request);
    struct shard_status shard = shard_to_read(known->tag);
    struct refresh *refresh = ARENA_NEW(&request->arena, struct refresh, 1);
    *refresh = (struct refresh){ shard, shard_query(&shard, false), then, request->state };
    request->state = refresh;
    return store_epochs_read(request, &refresh->query, 1, any_city_exists(), NULL, refresh_on_read);
}

static struct next poll_on_read(struct request *request, const struct epoch *answers)
{
    const struct poll *poll = request->state;
    tracking.was_whole = store_is_whole();
    for (size_t i = 0; i < poll->count; i++) {
        tracking.was_whole &= answers[i].name != NULL;
        shard_note(poll->shards[i], &answers[i]);
    }
    if (tracking.was_whole)
        tracking.renewed = MAX(tracking.renewed, poll->renewing);
    return poll->then(request, answers);
}

/* Epochs are renewed only while every shard is up, since resending is of no use until the shard
 * that missed a write is back. */
static struct next await_poll(struct request *request, const struct resend_progress *progress,
                              epochs_step then)
{
    g_autoptr(GPtrArray) tags = store_shards();
    bool renews = tracking.missed_writes > tracking.renewed && tracking.was_whole &&
                  store_is_whole() && store_is_cluster();
    struct poll *poll = request->state = ARENA_NEW(&request->arena, struct poll, 1);
    *poll = (struct poll){ ARENA_NEW(&request->arena, struct shard_status, tags->len), tags->len,
                           renews ? tracking.missed_writes : 0, then };
    struct epoch_query *queries = ARENA_NEW(&request->arena, struct epoch_query, tags->len);
    for (unsigned i = 0; i < tags->len; i++) {
        poll->shards[i] = shard_to_read(tags->pdata[i]);
        queries[i] = shard_query(&poll->shards[i], renews);
    }
    return store_epochs_read(request, queries, poll->count, any_city_exists(), progress,
                             poll_on_read);
}

static struct next epoch_on_polled(struct request *request, const struct epoch *answers)
{
    return job_done(request);
}

static struct next epoch_run(struct request *request)
{
    if (!jobs_are_ready())
        return request_fail(request, PROBLEM_unavailable, "the cities are still being loaded");
    return await_poll(request, NULL, epoch_on_polled);
}

struct job epoch_job = { "epoch", POLL_MS, epoch_run };

static struct next epoch_reply(struct request *request, const struct epoch *answers)
{
    g_autoptr(GString) names = g_string_new("");
    json_t *wanted = json_array();
    for (size_t i = 0; i < ((const struct poll *)request->state)->count; i++) {
        if (!answers[i].name)
            continue;
        g_string_append_printf(names, "%s%s", names->len ? " " : "", answers[i].name);
        json_array_extend(wanted, answers[i].wanted);
    }
    return reply_json(request, 200,
                      json_pack("{s:s, s:b, s:o}", "epoch", names->str, "whole", tracking.was_whole,
                                "wanted", wanted));
}

/* geo-svc may not call trip-svc, so the reply to this poll also names the drivers whose states are
 * wanted. */
struct next epoch_post(struct request *request, const void *input)
{
    return await_poll(request, input, epoch_reply);
}
