/* sd_notify, on a timer and at the two ends of a daemon's service. */
#include "io/process/systemd.h"

#include <systemd/sd-daemon.h>

#include "io/process/loop.h"

static void watchdog_feed(evutil_socket_t unused, short events, void *context)
{
    sd_notify(0, "WATCHDOG=1");
}

void systemd_watchdog_start(void)
{
    uint64_t patience_us = 0;
    sd_notify(0, "STATUS=Waiting for PostgreSQL");
    if (sd_watchdog_enabled(0, &patience_us) > 0)
        timer_repeat((int64_t)(patience_us / 4000) + 1, watchdog_feed, NULL);
}

void systemd_notify_ready(void)
{
    sd_notify(0, "READY=1\nSTATUS=Serving");
}

void systemd_notify_stopping(void)
{
    sd_notify(0, "STOPPING=1\nSTATUS=Finishing the requests in hand");
}
