/* demo-fleet: keeps the demo city alive, with drivers who accept every ride and a new rider every
 * few seconds. */
#include "base/log.h"
#include "base/settings.h"
#include "demo/places.h"
#include "fleet/channel.h"
#include "fleet/client.h"
#include "fleet/fleet.h"
#include "fleet/rider.h"
#include "io/process/loop.h"

enum { RIDES_AT_ONCE = 25, RIDER_NAMES = 100, POOLED_ONE_IN = 4 };

/* Cars drive fast so that a demo is quick to watch, but not so fast that the meter rejects their
 * positions. */
enum { DRIVE_MPS = 35 };

static struct {
    const char *url, *secret;
    int64_t cars, book_every_s;
} settings;

static const struct setting demo_settings[] = {
    SETTING("url", settings.url, "The service's public address.",
            .fallback = "http://127.0.0.1:8080"),
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("demo-cars", settings.cars, "How many cars there are.", .fallback = "60", .min = 1,
            .max = 1000),
    SETTING("demo-book-every-s", settings.book_every_s,
            "Seconds between simulated riders, or 0 for none.", .fallback = "3", .max = 86400),
    { 0 },
};

static double demo_drive_s(double length_m)
{
    return length_m / DRIVE_MPS;
}

static struct fleet_config config = {
    .name = "demo",
    .place = places_pick,
    .follows_streets = true,
    .drive_s = demo_drive_s,
    .cruise_mps = 25,
    .approach = { 4000, 180000 },
    .ride = { 8000, 180000 },
    .report_ms = 2000,
    .boarding_ms = 2000,
};

static size_t rides_begun, rides_ended;

/* Logs one line when a kind of call starts to fail, and one when it works again. */
static void demo_observe(enum call call, const struct fetch_result *reply, int64_t took_us)
{
    static bool failing[CALL_COUNT];
    bool failed = reply->status == 0 || reply->status == 401 || reply->status >= 500;
    if (failed && !failing[call])
        log_warning("calls_failing", "call", call_name(call), "code", reply_code(reply), "fault",
                    reply->fault ?: "");
    if (!failed && failing[call])
        log_info("calls_recovered", "call", call_name(call));
    failing[call] = failed;
}

static void demo_on_ride_ended(const struct trip_result *result)
{
    rides_ended++;
}

static void demo_book(evutil_socket_t unused, short events, void *context)
{
    if (rides_begun - rides_ended >= RIDES_AT_ONCE)
        return;
    struct booking_plan plan = { .pickup = places_pick(config.random),
                                 .dropoff = places_pick(config.random),
                                 .seats = 1 };
    if (rides_begun % POOLED_ONE_IN == POOLED_ONE_IN - 1)
        plan.product = PRODUCT_POOL;
    g_snprintf(plan.rider_id, sizeof plan.rider_id, "demo-rider-%zu",
               rides_begun++ % RIDER_NAMES + 1);
    rider_start(&plan, demo_on_ride_ended);
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "demo-fleet",
        "Drives simulated cars around the demo city, and books a ride now and then.",
        .tables = { demo_settings, channel_settings },
    };
    settings_load(&program, argc, argv);
    places_load();
    client_open(settings.url, settings.secret, demo_observe);
    channels_prepare(settings.url);
    config.size = settings.cars;
    config.random = g_rand_new();
    fleet_start(&config);
    if (settings.book_every_s)
        timer_repeat(settings.book_every_s * 1000, demo_book, NULL);
    log_info("started", "cars", LOG_NUMBER(settings.cars));
    loop_run();
}
