/* The drivers go into a set in Redis, which trip-svc reads with the epoch, and which they leave
 * when any copy stores their states. One call at a time looks there for all who are waiting. */
#include "states/waiting.h"

#include "base/clock.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "reports/locations.h"
#include "store/store.h"

enum { WAITING_MAX = 4096, WAIT_MS = 3000, LOOK_MS = 50, SET_LIFE_MS = 10 * 1000 };

struct waiter {
    struct request *request;
    request_step retry;
    uint64_t epoch_changes; /* when it began to wait */
};

static struct {
    GQueue unasked, asked; /* of waiters */
    struct event *timer;
    bool is_looking;
} wanted;

static struct next report_refuse(struct request *request)
{
    return request_fail(request, PROBLEM_unavailable, "the driver's state has yet to be resent");
}

static void look_soon(void)
{
    if (!wanted.is_looking && !evtimer_pending(wanted.timer, NULL) &&
        wanted.unasked.length + wanted.asked.length > 0)
        timer_start(wanted.timer, LOOK_MS);
}

/* Without an answer, everybody counts as still wanted. */
static struct next look_end(struct request *request, redis_value still_wanted)
{
    for (size_t i = 0, count = wanted.asked.length; i < count; i++) {
        struct waiter *waiter = g_queue_pop_head(&wanted.asked);
        const struct location *location = waiter->request->state;
        if (clock_steady_ms() >= location->waits_until_ms)
            report_refuse(waiter->request);
        else if (waiter->epoch_changes != epoch_changes() ||
                 (still_wanted && !value_integer(value_item(still_wanted, i))))
            waiter->retry(waiter->request);
        else
            g_queue_push_tail(&wanted.asked, waiter);
    }
    wanted.is_looking = false;
    look_soon();
    return reply_empty(request);
}

static struct next look_on_read(struct request *request, const redis_value *values)
{
    return look_end(request, values[0]);
}

static struct next look_on_failure(struct request *request, enum problem problem)
{
    return look_end(request, NULL);
}

/* Any shard's set will do, since trip-svc reads them all. */
static const char *shard_that_is_up(void)
{
    g_autoptr(GPtrArray) tags = redis_shard_tags();
    for (unsigned i = 0; i < tags->len; i++)
        if (redis_connection_of(tags->pdata[i]))
            return g_intern_string(tags->pdata[i]);
    return "";
}

static void look_on_timer(evutil_socket_t unused, short events, void *context)
{
    struct request *request = request_new();
    struct redis_call *call = redis_partial_call_new(request);
    redis_script(call, "geo/want.lua", 1);
    redis_shard_key(call, "wanted", shard_that_is_up());
    redis_integer(call, SET_LIFE_MS);
    redis_integer(call, wanted.unasked.length);
    while (wanted.unasked.length > 0)
        g_queue_push_head(&wanted.asked, g_queue_pop_tail(&wanted.unasked));
    for (const GList *at = wanted.asked.head; at; at = at->next)
        redis_text(call, ((const struct waiter *)at->data)->request->caller.id);
    wanted.is_looking = true;
    request->urgent = true;
    request->on_failure = look_on_failure;
    await_redis(call, look_on_read);
}

struct next await_state(struct request *request, request_step retry)
{
    if (wanted.unasked.length + wanted.asked.length >= WAITING_MAX)
        return report_refuse(request);
    struct location *location = request->state;
    location->waits_until_ms = location->waits_until_ms ?: clock_steady_ms() + WAIT_MS;
    struct waiter *waiter = ARENA_NEW(&request->arena, struct waiter, 1);
    *waiter = (struct waiter){ request, retry, epoch_changes() };
    g_queue_push_tail(&wanted.unasked, waiter);
    wanted.timer = wanted.timer ?: evtimer_new(loop_base(), look_on_timer, NULL);
    look_soon();
    return request_wait(request);
}

void wanted_remove(const char *const *drivers, size_t count)
{
    g_autoptr(GPtrArray) tags = redis_shard_tags();
    struct redis_call *call = redis_partial_call_new(request_new());
    for (unsigned shard = 0; shard < tags->len && count > 0; shard++) {
        redis_command(call, "SREM");
        redis_shard_key(call, "wanted", tags->pdata[shard]);
        for (size_t i = 0; i < count; i++)
            redis_text(call, drivers[i]);
    }
    await_redis(call, redis_done);
}
