/* Looks at the drivers' links again and again, until they are quiet or the time is up. */
#include "reports/catch_up.h"

#include "base/clock.h"
#include "io/phones/link.h"
#include "io/process/loop.h"

/* The wait is short, since one call asks about many drivers, and any of them can keep a link busy.
 */
enum { WAIT_MS = 100, LOOK_MS = 1 };

struct wait {
    struct request *request;
    struct list drivers;
    request_step then;
    int64_t until_ms;
};

static bool drivers_are_behind(struct list drivers)
{
    bool are_behind = false;
    for (size_t i = 0; i < drivers.count; i++)
        are_behind |= links_read_now(((const char **)drivers.items)[i]);
    return are_behind;
}

static void wait_on_timer(evutil_socket_t unused, short events, void *context)
{
    struct wait *wait = context;
    if (clock_steady_ms() < wait->until_ms && drivers_are_behind(wait->drivers))
        timer_once(LOOK_MS, wait_on_timer, wait);
    else
        wait->then(wait->request);
}

struct next await_caught_up(struct request *request, struct list drivers, request_step then)
{
    if (!drivers_are_behind(drivers))
        return then(request);
    struct wait *wait = ARENA_NEW(&request->arena, struct wait, 1);
    *wait = (struct wait){ request, drivers, then, clock_steady_ms() + WAIT_MS };
    timer_once(LOOK_MS, wait_on_timer, wait);
    return request_wait(request);
}
