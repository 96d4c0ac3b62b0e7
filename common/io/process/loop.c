/* Wraps libevent's event base and its timers. */
#include "io/process/loop.h"

#include <signal.h>

#include "base/assertion.h"

struct event_base *loop_base(void)
{
    static struct event_base *base;
    if (!base) {
        signal(SIGPIPE, SIG_IGN);
        event_set_mem_functions(g_malloc, g_realloc, g_free);
        base = event_base_new();
        ASSERT(base);
    }
    return base;
}

void loop_run(void)
{
    event_base_loop(loop_base(), EVLOOP_NO_EXIT_ON_EMPTY);
}

void loop_stop(void)
{
    event_base_loopexit(loop_base(), NULL);
}

void timer_start(struct event *timer, int64_t delay_ms)
{
    event_add(timer, &(struct timeval){ delay_ms / 1000, delay_ms % 1000 * 1000 });
}

void timer_once(int64_t delay_ms, event_callback_fn fire, void *context)
{
    event_base_once(loop_base(), -1, EV_TIMEOUT, fire, context,
                    &(struct timeval){ delay_ms / 1000, delay_ms % 1000 * 1000 });
}

void timer_repeat(int64_t interval_ms, event_callback_fn tick, void *context)
{
    timer_start(event_new(loop_base(), -1, EV_PERSIST, tick, context), interval_ms);
}
