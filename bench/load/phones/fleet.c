/* Spreads the phones' reports evenly over time, in an open loop: no report waits for another's
 * answer. Bunched reports would be cheaper for any server, so each has a wake-up of its own, unless
 * --tick-us allows less. */
#include "phones/fleet.h"

#include <sys/prctl.h>
#include <time.h>

#include "base/clock.h"
#include "phones/phone.h"
#include "phones/settings.h"
#include "phones/tally.h"

enum { CONNECTING_MAX = 32, RETRIES_A_CHECK = 64, SLEEP_MAX_US = 1000 };

static struct {
    struct phone *phones;
    /* The order of the first connections. It is random, or the reports would go through the
     * server's memory from end to end. */
    int64_t *order, used;
    double gap_us;                  /* between reports; 0 while there are none */
    int64_t next;                   /* the number of the next report */
    int64_t since_us, since_number; /* where the present rate began */
} fleet;

void fleet_open(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    fleet.phones = g_new(struct phone, settings.phones);
    fleet.order = g_new0(int64_t, settings.phones);
    for (int i = 0; i < settings.phones; i++) {
        phone_init(&fleet.phones[i], settings.first + i);
        int other = g_random_int_range(0, i + 1);
        fleet.order[i] = fleet.order[other];
        fleet.order[other] = i;
    }
}

void fleet_set_rate(double rate)
{
    fleet.gap_us = rate > 0 ? G_USEC_PER_SEC / rate : 0;
    fleet.since_us = clock_steady_us();
    fleet.since_number = fleet.next;
}

static int64_t next_due_us(void)
{
    return fleet.since_us + (int64_t)((double)(fleet.next - fleet.since_number) * fleet.gap_us);
}

static void reports_send_due(int64_t now_us)
{
    int64_t period_us = (int64_t)(fleet.gap_us * (double)settings.phones);
    for (int i = 0; i < CONNECTION_EVENTS_MAX && next_due_us() <= now_us; i++, fleet.next++)
        phone_report(&fleet.phones[fleet.next % settings.phones], fleet.next / settings.phones,
                     next_due_us(), period_us);
}

/* The very first phone connects alone, since the others resume its TLS session. */
static void phones_connect_more(void)
{
    int64_t most = tally.connected > 0 ? CONNECTING_MAX : 1;
    while (fleet.used < settings.phones && fleet.used - tally.connected < most)
        phone_connect(&fleet.phones[fleet.order[fleet.used++]]);
}

static void sleep_until(int64_t wake_us)
{
    struct timespec wake = { wake_us / G_USEC_PER_SEC, wake_us % G_USEC_PER_SEC * 1000 };
    if (wake_us > clock_steady_us())
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
}

/* It sleeps on the clock and not in epoll, where a server would pay for waking it with each reply.
 */
void fleet_turn(void)
{
    phones_connect_more();
    if (fleet.gap_us == 0) {
        connections_poll(1);
        return;
    }
    int64_t now_us = clock_steady_us();
    reports_send_due(now_us);
    if (!connections_poll(0))
        sleep_until(CLAMP(next_due_us(), now_us + settings.tick_us, now_us + SLEEP_MAX_US));
}

/* Real phones each have a processor. If this one began handshakes faster than it can finish them,
 * they would time out through no fault of the server's. */
void fleet_check(void)
{
    if (tally.connected == fleet.used)
        return;
    int64_t now_us = clock_steady_us();
    for (int64_t i = 0, retries = 0; i < settings.phones && retries < RETRIES_A_CHECK; i++)
        retries += phone_check(&fleet.phones[i], now_us);
}

json_t *fleet_places(int64_t most)
{
    json_t *places = json_object();
    for (int64_t i = 0; i < settings.phones && (int64_t)json_object_size(places) < most; i++)
        if (!phone_is_on_trip(&fleet.phones[fleet.order[i]]))
            phone_add_place(&fleet.phones[fleet.order[i]], places);
    return places;
}
