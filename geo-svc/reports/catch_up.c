/* Looks at the drivers' links again and again, until they are quiet or the time is up. */
#include "reports/catch_up.h"

#include "base/clock.h"
#include "io/phones/link.h"
#include "io/process/loop.h"

/* trip-svc gives up on a trail after 2.5 s. */
enum { POSITIONS_WAIT_MS = 100, TRAIL_WAIT_MS = 2000, LOOK_MS = 1 };

struct wait {
    struct request *request;
    struct list drivers;
    request_step then, on_timeout;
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
    if (!drivers_are_behind(wait->drivers))
        wait->then(wait->request);
    else if (clock_steady_ms() >= wait->until_ms)
        wait->on_timeout(wait->request);
    else
        timer_once(LOOK_MS, wait_on_timer, wait);
}

static struct next await_caught_up(struct wait wait)
{
    if (!drivers_are_behind(wait.drivers))
        return wait.then(wait.request);
    struct wait *kept = ARENA_NEW(&wait.request->arena, struct wait, 1);
    *kept = wait;
    timer_once(LOOK_MS, wait_on_timer, kept);
    return request_wait(wait.request);
}

struct next await_positions_caught_up(struct request *request, struct list drivers,
                                      request_step then)
{
    return await_caught_up(
        (struct wait){ request, drivers, then, then, clock_steady_ms() + POSITIONS_WAIT_MS });
}

static struct next trail_on_timeout(struct request *request)
{
    return request_fail(request, PROBLEM_unavailable, "the driver's link still has fixes to store");
}

struct next await_trail_caught_up(struct request *request, const char *const *driver,
                                  request_step then)
{
    return await_caught_up((struct wait){ request,
                                          { (void *)driver, 1 },
                                          then,
                                          trail_on_timeout,
                                          clock_steady_ms() + TRAIL_WAIT_MS });
}
