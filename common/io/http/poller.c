/* A poller that gathers has two modes. While its sockets are quiet it waits for the first of them,
 * and so costs nothing. After that it goes by a timer, until a turn finds nobody ready. */
#include "io/http/poller.h"

#include <glib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/assertion.h"
#include "base/clock.h"
#include "io/process/loop.h"

struct poller {
    int epoll, turn_max;
    poller_listener on_ready;
    struct event *first_ready;

    int64_t gather_us;
    int timer; /* a timerfd, since libevent's own timers go by a clock that may tick every 4 ms */

    struct epoll_event ready[POLLER_TURN_MAX];
    int count;
};

/* Returns how many sockets were ready. */
static int poller_serve(struct poller *poller)
{
    int count = poller->count = epoll_wait(poller->epoll, poller->ready, poller->turn_max, 0);
    for (int i = 0; i < count; i++)
        if (poller->ready[i].data.ptr)
            poller->on_ready(poller->ready[i].data.ptr, poller->ready[i].events);
    poller->count = 0;
    return count;
}

/* The time is by the steady clock, and 0 stops the timer. */
static void poller_wake_at(const struct poller *poller, int64_t at_us)
{
    struct itimerspec at = { .it_value = { at_us / G_USEC_PER_SEC,
                                           at_us % G_USEC_PER_SEC * 1000 } };
    timerfd_settime(poller->timer, TFD_TIMER_ABSTIME, &at, NULL);
}

/* Turns fall on whole multiples of the interval, so all copies on a machine call Redis together. */
static void poller_on_turn(evutil_socket_t unused, short events, void *context)
{
    struct poller *poller = context;
    int64_t started_us = poller->gather_us ? clock_steady_us() : 0;
    int count = poller_serve(poller);
    if (!poller->gather_us)
        return;
    if (count <= 0) {
        poller_wake_at(poller, 0);
        event_add(poller->first_ready, NULL);
        return;
    }
    event_del(poller->first_ready);
    poller_wake_at(poller, count == poller->turn_max
                               ? started_us
                               : (started_us / poller->gather_us + 1) * poller->gather_us);
}

static struct event *turn_watch(struct poller *poller, int descriptor)
{
    ASSERT(descriptor >= 0);
    struct event *turn =
        event_new(loop_base(), descriptor, EV_READ | EV_PERSIST, poller_on_turn, poller);
    event_add(turn, NULL);
    return turn;
}

struct poller *poller_new(int turn_max, int64_t gather_ms, poller_listener on_ready)
{
    struct poller *poller = g_new(struct poller, 1);
    *poller = (struct poller){ epoll_create1(EPOLL_CLOEXEC), turn_max, on_ready,
                               .gather_us = gather_ms * 1000 };
    poller->first_ready = turn_watch(poller, poller->epoll);
    if (gather_ms > 0) {
        poller->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
        turn_watch(poller, poller->timer);
    }
    return poller;
}

void poller_add(struct poller *poller, int descriptor, uint32_t events, void *client)
{
    epoll_ctl(poller->epoll, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){ events, { client } });
}

void poller_change(struct poller *poller, int descriptor, uint32_t events, void *client)
{
    epoll_ctl(poller->epoll, EPOLL_CTL_MOD, descriptor,
              &(struct epoll_event){ events, { client } });
}

/* The client may be waiting for its place in the present turn. */
void poller_remove(struct poller *poller, int descriptor, const void *client)
{
    for (int i = 0; i < poller->count; i++)
        if (poller->ready[i].data.ptr == client)
            poller->ready[i].data.ptr = NULL;
    epoll_ctl(poller->epoll, EPOLL_CTL_DEL, descriptor, NULL);
}
