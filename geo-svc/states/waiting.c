/* Waiting drivers go into a set in Redis, which trip-svc reads when it polls the epoch. Whichever
 * copy of geo-svc then stores a driver's state takes them out of the set. One call at a time checks
 * the set for all the reports that wait in this copy. */
#include "states/waiting.h"

#include "base/clock.h"
#include "drivers/epoch.h"
#include "io/process/loop.h"
#include "store/store.h"

enum { WAITING_MAX = 4096, WAIT_MS = 3000, CHECK_MS = 50 };

struct waiter {
    struct request *request;
    request_step retry;
    int64_t until_ms;
    uint64_t epoch_changes; /* when it began to wait */
};

static struct {
    GQueue unasked, asked; /* of waiters, by whether trip-svc has been asked about them */
    struct event *timer;
    bool is_checking;
} waiting;

static struct next report_refuse(struct request *request)
{
    return request_fail(request, PROBLEM_unavailable, "the driver's state has yet to be resent");
}

static void check_soon(void)
{
    if (!waiting.is_checking && !evtimer_pending(waiting.timer, NULL) &&
        waiting.unasked.length + waiting.asked.length > 0)
        timer_start(waiting.timer, CHECK_MS);
}

/* If Redis gave no answer, `is_wanted` is NULL, and everybody goes on waiting. */
static struct next check_end(struct request *request, const int64_t *is_wanted)
{
    for (size_t i = 0, count = waiting.asked.length; i < count; i++) {
        struct waiter *waiter = g_queue_pop_head(&waiting.asked);
        if (clock_steady_ms() >= waiter->until_ms)
            report_refuse(waiter->request);
        else if (waiter->epoch_changes != epoch_changes() || (is_wanted && !is_wanted[i]))
            waiter->retry(waiter->request);
        else
            g_queue_push_tail(&waiting.asked, waiter);
    }
    waiting.is_checking = false;
    check_soon();
    return reply_empty(request);
}

static struct next check_on_failure(struct request *request, enum problem problem)
{
    return check_end(request, NULL);
}

static void check_on_timer(evutil_socket_t unused, short events, void *context)
{
    struct request *request = request_new();
    size_t new_count = waiting.unasked.length;
    while (waiting.unasked.length > 0)
        g_queue_push_head(&waiting.asked, g_queue_pop_tail(&waiting.unasked));
    const char **ids = ARENA_NEW(&request->arena, const char *, waiting.asked.length);
    size_t count = 0;
    for (const GList *at = waiting.asked.head; at; at = at->next)
        ids[count++] = ((const struct waiter *)at->data)->request->caller.id;
    waiting.is_checking = true;
    request->urgent = true;
    request->on_failure = check_on_failure;
    store_states_request(request, (struct list){ ids, count }, new_count, check_end);
}

struct next await_state(struct request *request, int64_t *until_ms, request_step retry)
{
    if (waiting.unasked.length + waiting.asked.length >= WAITING_MAX)
        return report_refuse(request);
    *until_ms = *until_ms ?: clock_steady_ms() + WAIT_MS;
    struct waiter *waiter = ARENA_NEW(&request->arena, struct waiter, 1);
    *waiter = (struct waiter){ request, retry, *until_ms, epoch_changes() };
    g_queue_push_tail(&waiting.unasked, waiter);
    waiting.timer = waiting.timer ?: evtimer_new(loop_base(), check_on_timer, NULL);
    check_soon();
    return request_wait(request);
}
