/* load-city: plays a whole city's reports, searches, rides and streams at once. The load is
 * open-loop: calls start on schedule, however slowly earlier ones are answered. */
#include <math.h>
#include <stdio.h>

#include "api/token.h"
#include "base/clock.h"
#include "base/settings.h"
#include "city/calls.h"
#include "city/drivers.h"
#include "city/riders.h"
#include "city/settings.h"
#include "crowd.h"

enum { REPORT_EVERY_S = 4, OPENING_MAX = 32, LAST_REPLY_WAIT_S = 15 };

struct city_settings settings;

static const struct setting city_settings[] = {
    SETTING("geo-url", settings.geo_url, "Where reports and searches go."),
    SETTING("dispatch-url", settings.dispatch_url, "Where quotes and bookings go."),
    SETTING("trip-url", settings.trip_url, "Where trips' steps and streams go."),
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("drivers", settings.drivers, "Drivers, who each report every four seconds.",
            .flag_only = true, .min = 1, .max = 1e7),
    SETTING("first", settings.first, "The first report's number, to go on from an earlier run.",
            .fallback = "0", .flag_only = true, .max = 1e15),
    SETTING("streams", settings.streams, "How many of the drivers also hold a stream open.",
            .flag_only = true, .max = 40000),
    SETTING("searches", settings.searches, "Searches a second.", .flag_only = true, .min = 1,
            .max = 1e5),
    SETTING("rides", settings.rides, "Rides a second.", .flag_only = true, .min = 1, .max = 2000),
    SETTING("connections", settings.connections, "Connections that reports and searches share.",
            .fallback = "1024", .flag_only = true, .min = 1, .max = 60000),
    SETTING("step-s", settings.step_s, "Seconds between accept, arrive, start and complete.",
            .flag_only = true, .max = 30),
    SETTING("warm-up-s", settings.warm_up_s, "Seconds of load before the measured ones.",
            .flag_only = true, .max = 3600),
    SETTING("seconds", settings.seconds, "Seconds to measure for.", .flag_only = true, .min = 0.1,
            .max = 86400),
    { 0 },
};

/* A Poisson process, which begins calls at random gaps with a given mean rate. */
static struct arrivals {
    void (*begin)(int64_t number, int64_t due_us);
    double rate, next_us;
    int64_t count;
} reports = { driver_report }, searches = { rider_search }, rides = { rider_ride };

static GRand *random_gaps;

static void arrivals_begin_due(struct arrivals *arrivals)
{
    for (int64_t now_us = clock_steady_us(); (int64_t)arrivals->next_us <= now_us;) {
        arrivals->begin(arrivals->count++, (int64_t)arrivals->next_us);
        arrivals->next_us -= log(1 - g_rand_double(random_gaps)) / arrivals->rate * G_USEC_PER_SEC;
    }
}

static int64_t seconds_after(int64_t from_us, double seconds)
{
    return from_us + (int64_t)(seconds * G_USEC_PER_SEC);
}

/* Makes the first calls a few at a time, so that their handshakes are over before the real load. */
static void connections_warm_up(enum call_kind kind, struct arrivals *calls, int64_t count)
{
    int64_t give_up_us = seconds_after(clock_steady_us(), LAST_REPLY_WAIT_S);
    while ((calls->count < count || results_unanswered(kind) > 0) &&
           clock_steady_us() < give_up_us) {
        while (calls->count < count && results_unanswered(kind) < OPENING_MAX) {
            calls->begin(calls->count++, clock_steady_us());
            give_up_us = seconds_after(clock_steady_us(), LAST_REPLY_WAIT_S);
        }
        calls_poll();
    }
}

static void background_turn(void)
{
    arrivals_begin_due(&reports);
    arrivals_begin_due(&searches);
    calls_poll();
}

/* Runs the load, and then prints the next phase's name for the script that measures the daemons. */
static void city_run_until(int64_t until_us, const char *next_phase)
{
    while (clock_steady_us() < until_us) {
        arrivals_begin_due(&rides);
        background_turn();
    }
    puts(next_phase);
    fflush(stdout);
}

/* Lets the last rides finish under the same load of reports and searches as the others had. */
static void city_drain(void)
{
    int64_t give_up_us = seconds_after(clock_steady_us(), RIDE_MAX_S);
    while (riders_under_way() + drivers_busy() > 0 && clock_steady_us() < give_up_us)
        background_turn();
    give_up_us = seconds_after(clock_steady_us(), LAST_REPLY_WAIT_S);
    while (results_unanswered(CALL_REPORT) + results_unanswered(CALL_SEARCH) > 0 &&
           clock_steady_us() < give_up_us)
        calls_poll();
}

static void city_run(void)
{
    random_gaps = g_rand_new_with_seed(1);
    reports.rate = (double)settings.drivers / REPORT_EVERY_S;
    searches.rate = (double)settings.searches;
    rides.rate = (double)settings.rides;
    reports.next_us = searches.next_us = rides.next_us = (double)clock_steady_us();
    int64_t from_us = seconds_after(clock_steady_us(), settings.warm_up_s);
    int64_t until_us = seconds_after(from_us, settings.seconds);
    results_set_window(from_us, until_us);
    city_run_until(from_us, "measuring");
    city_run_until(until_us, "draining");
    city_drain();
}

static void outcome_print(void)
{
    json_auto_t *outcome =
        json_pack("{s:o, s:o, s:I, s:I, s:I, s:I}", "calls", results_calls_json(), "offers",
                  results_offers_json(), "reports", (json_int_t)reports.count, "rides",
                  (json_int_t)rides.count, "completed", (json_int_t)riders_delivered(), "cut_off",
                  (json_int_t)drivers_cut_off());
    json_dumpf(outcome, stdout, JSON_REAL_PRECISION(6));
    puts("");
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "load-city",
        "Plays a city's apps for a bounded time. Prints each phase, then what it measured as JSON.",
        .tables = { city_settings, crowd_settings }
    };
    settings_load(&program, argc, argv);
    if (settings.streams > settings.drivers)
        settings_refuse("streams", "must be at most the number of drivers");
    calls_open();
    drivers_open();
    riders_open();
    connections_warm_up(CALL_DRIVER_STREAM, &(struct arrivals){ driver_listen }, settings.streams);
    connections_warm_up(CALL_REPORT, &reports, settings.connections);
    city_run();
    outcome_print();
    return EXIT_SUCCESS;
}
