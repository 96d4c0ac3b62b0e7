/* A poller that gathers has two modes. While its sockets are quiet it waits for the first of them,
 * and so costs nothing. After that it goes by a timer, until a turn finds nobody ready. */
#include "io/sockets/poller.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/assertion.h"
#include "base/clock.h"
#include "io/process/loop.h"

struct poller {
    int epoll, turn_max;
    poller_listener on_ready;

    /* The loop watches `epoll` through this second one, in which it can be switched off and on.
     * Taking it out of the loop and adding it again would make the kernel walk through all of its
     * sockets. */
    int gate;
    bool is_gathering;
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
    if (poller->is_gathering != (count > 0))
        epoll_ctl(poller->gate, EPOLL_CTL_MOD, poller->epoll,
                  &(struct epoll_event){ count > 0 ? 0 : EPOLLIN });
    poller->is_gathering = count > 0;
    int64_t next_us = (started_us / poller->gather_us + 1) * poller->gather_us;
    poller_wake_at(poller, count <= 0 ? 0 : count == poller->turn_max ? started_us : next_us);
}

static void turn_watch(struct poller *poller, int descriptor)
{
    ASSERT(descriptor >= 0);
    event_add(event_new(loop_base(), descriptor, EV_READ | EV_PERSIST, poller_on_turn, poller),
              NULL);
}

struct poller *poller_new(int turn_max, int64_t gather_ms, poller_listener on_ready)
{
    struct poller *poller = g_new(struct poller, 1);
    *poller = (struct poller){ epoll_create1(EPOLL_CLOEXEC), turn_max, on_ready,
                               .gather_us = gather_ms * 1000 };
    if (gather_ms == 0) {
        turn_watch(poller, poller->epoll);
        return poller;
    }
    poller->gate = epoll_create1(EPOLL_CLOEXEC);
    poller->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    ASSERT(epoll_ctl(poller->gate, EPOLL_CTL_ADD, poller->epoll,
                     &(struct epoll_event){ EPOLLIN }) == 0);
    turn_watch(poller, poller->gate);
    turn_watch(poller, poller->timer);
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
