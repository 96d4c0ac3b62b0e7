/* Keeps the strangers in order of arrival, and counts each driver's connections. */
#include "io/http/strangers.h"

#include "api/limits/fair_share.h"
#include "base/clock.h"

/* A handshake and a first request are three round trips, which even a slow network makes within
 * GRACE_MS. */
enum { STRANGERS_MAX = 4096, GRACE_MS = 2000, PER_DRIVER_MAX = 16 };

static GQueue strangers;
static struct caller_usage *drivers;

struct standing *standing_new(struct client_socket *client)
{
    struct standing *standing = g_new(struct standing, 1);
    *standing = (struct standing){ { client }, clock_steady_ms() };
    g_queue_push_tail_link(&strangers, &standing->among_strangers);
    return standing;
}

void standing_free(struct standing *standing)
{
    if (standing->driver.role)
        caller_usage_add(drivers, &standing->driver, -1);
    else
        g_queue_unlink(&strangers, &standing->among_strangers);
    g_free(standing);
}

bool standing_claim(struct standing *standing, const struct caller *caller)
{
    drivers = drivers ?: caller_usage_new();
    if (caller->role != ROLE_DRIVER || !*caller->id ||
        caller_usage_count(drivers, caller) >= PER_DRIVER_MAX)
        return false;
    g_queue_unlink(&strangers, &standing->among_strangers);
    standing->driver = *caller;
    caller_usage_add(drivers, caller, 1);
    return true;
}

size_t strangers_count(void)
{
    return strangers.length;
}

bool strangers_are_too_many(void)
{
    return strangers.length >= STRANGERS_MAX;
}

bool strangers_drop_oldest(void)
{
    const struct standing *oldest = (const struct standing *)strangers.head;
    if (!oldest || clock_steady_ms() < oldest->since_ms + GRACE_MS)
        return false;
    client_socket_drop(oldest->among_strangers.data);
    return true;
}
