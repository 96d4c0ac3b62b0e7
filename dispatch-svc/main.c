/* dispatch-svc's settings, routes and start-up. It quotes fares, takes ride requests, matches them
 * to drivers, and computes each city's surge and advice. */
#include "booking/ride.h"
#include "io/daemon.h"
#include "routes.h"
#include "travel/maps/map_sync.h"
#include "travel/travel_times.h"

/* The daemon is unready after a failed round, so the next comes soon whatever --round-ms is. */
enum { ROUND_RETRY_MS = 1000 };

struct peer *geo_svc, *trip_svc;
struct dispatch_settings settings;

static const struct setting dispatch_settings[] = {
    PEER_SETTING(geo, settings.geo_url),
    PEER_SETTING(trip, settings.trip_url),
    SETTING("quote-s", settings.quote_s, "Seconds for which a quote holds.", .fallback = "120",
            .min = 1, .max = 3600),
    SETTING("round-ms", settings.round_ms, "The longest pause between matching rounds.",
            .fallback = "1000", .min = 20, .max = 60000),
    { 0 },
};

// clang-format off
static const struct route dispatch_routes[] = {
    { "POST", "/v1/quotes",        ROLE_RIDER | ROLE_OPERATOR, &quote_schema,        quote_post,
      .at_once = 128, .changes_nothing = true },
    { "POST", "/v1/ride-requests", ROLE_RIDER | ROLE_OPERATOR, &ride_request_schema, ride_request_post,
      .at_once = 256 },
    { "GET",  "/internal/maps",    ROLE_SERVICE,               &no_input,            served_maps_get,
      .quiet = true },
    { 0 },
};
// clang-format on

/* The daemon is ready while its rounds succeed. A round needs geo-svc and trip-svc, as a booking
 * does. */
static bool dispatch_is_ready(void)
{
    return round_job.succeeded && !round_job.failing;
}

static void dispatch_start(void)
{
    static const struct map_layer *const no_more_layers[] = { NULL };
    geo_svc = peer_new("geo-svc", "geo-url", settings.geo_url, 5000);
    trip_svc = peer_new("trip-svc", "trip-url", settings.trip_url, 7000);
    round_job.interval_ms = settings.round_ms;
    round_job.retry_ms = MIN(settings.round_ms, ROUND_RETRY_MS);
    travel_start(no_more_layers);
    job_start(&round_job);
    job_start(&newcomers_job);
    job_start(&outlook_job);
    peer_listen(trip_svc, "/internal/rounds/stream", round_wake);
}

int main(int argc, char **argv)
{
    static const struct daemon dispatch = {
        .name = "dispatch-svc",
        .summary = "Quotes fares, takes ride requests, and offers them to drivers.",
        .settings = dispatch_settings,
        .more_settings = osrm_settings,
        .routes = dispatch_routes,
        .is_ready = dispatch_is_ready,
        .unready = "Matching rounds are failing: trip-svc or geo-svc does not answer.",
        .start = dispatch_start,
    };
    return daemon_main(&dispatch, argc, argv);
}
