/* Brings the fleet on shift, books each trip when its time comes, and shows how far things are. */
#include "replay/playback.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/process/loop.h"
#include "replay/bookings.h"
#include "replay/run.h"
#include "replay/stats.h"
#include "travel/core/travel.h"

enum {
    TICK_MS = 20,
    REPORT_LEAST_MS = 200,
    REPORT_MOST_MS = 1000,
    FLEET_REPORTS_PER_S = 1000, /* the cap on all cars' reports, unless REPORT_MOST_MS needs more */
    FLEET_START_WAIT_MS = 30 * 1000,
    /* These are seconds of the recorded day. */
    BOARDING_S = 30,
    REPORT_S = 4,
    APPROACH_ALLOWANCE_S = 420,
    OVERTIME_S = 600, /* after the last booking, when drives are cut short */
};

#define FLEET_MARGIN 1.15

static const struct failure_rates failure_rates = {
    .decline = .08, .ignore = .04, .cancel = .03, .go_silent = .015
};

static int64_t give_up_at_ms;

static int64_t trip_offset_s(size_t index)
{
    return trip_file_at(run.file, index)->pickup_s - trip_file_at(run.file, 0)->pickup_s;
}

static int64_t last_offset_s(void)
{
    return trip_offset_s(run.file->trips->len - 1);
}

/* Returns enough cars for the busiest minute, supposing that each trip holds a car for its approach
 * and its ride. */
static size_t fleet_size_needed(void)
{
    size_t minutes = last_offset_s() / 60 + 1;
    size_t most = 0;
    g_autofree size_t *busy = g_new0(size_t, minutes);
    for (size_t i = 0; i < run.file->trips->len; i++) {
        size_t end_s =
            trip_offset_s(i) + APPROACH_ALLOWANCE_S + trip_file_at(run.file, i)->duration_s;
        for (size_t minute = trip_offset_s(i) / 60; minute < MIN(end_s / 60, minutes); minute++) {
            busy[minute]++;
            most = MAX(most, busy[minute]);
        }
    }
    return (size_t)(most * FLEET_MARGIN) + 20;
}

void playback_size_fleet(void)
{
    run.cars = settings.fleet ? (size_t)settings.fleet : fleet_size_needed();
    int64_t affordable_ms = (int64_t)run.cars * 1000 / FLEET_REPORTS_PER_S;
    int64_t wanted_ms = MAX(replay_ms(REPORT_S), affordable_ms);
    run.report_ms = CLAMP(wanted_ms, REPORT_LEAST_MS, REPORT_MOST_MS);
}

/* A drive takes as long as dispatch-svc estimates for a straight line of this length. */
static double drive_s(double length_m)
{
    struct point from = { 0, 0 }, to = { length_m / METRES_PER_DEGREE, 0 };
    return travel_estimate(from, to).duration_s / settings.speed;
}

static struct fleet_config fleet_config(void)
{
    return (struct fleet_config){
        .name = run.name,
        .size = run.cars,
        .random = g_rand_new_with_seed(settings.seed + 1),
        .place = bookings_random_pickup,
        .drive_s = drive_s,
        .approach = { 0, INT32_MAX },
        .ride = { 0, INT32_MAX },
        .report_ms = run.report_ms,
        .boarding_ms = settings.ideal ? 0 : replay_ms(BOARDING_S),
        .no_show_ms = run.rules.dispatch.no_show_s * 1000 + 200,
        .silence_ms = run.rules.dispatch.silence_s * 1000 + 4000,
        .failure_rates = settings.ideal ? (struct failure_rates){ 0 } : failure_rates,
    };
}

static void trip_on_ended(const struct trip_result *result)
{
    run.ended++;
    stats_add_trip(result);
}

static void trip_begin(size_t index)
{
    struct booking_plan plan = bookings_plan(index);
    rider_start(&plan, trip_on_ended);
}

static void progress_show(void)
{
    static int64_t shown_at_ms;
    bool in_place = isatty(STDERR_FILENO);
    int64_t elapsed_ms = clock_steady_ms() - run.began_at_ms;
    if (elapsed_ms - shown_at_ms < (in_place ? 250 : 10 * 1000))
        return;
    shown_at_ms = elapsed_ms;
    int64_t now_s =
        trip_file_at(run.file, 0)->pickup_s + (int64_t)(elapsed_ms * settings.speed / 1000);
    fprintf(stderr, "[%3ds] %02d:%02d  requested %zu/%u  ended %zu  cars busy %zu/%zu%s",
            (int)(elapsed_ms / 1000), (int)(now_s % DAY_S / 3600), (int)(now_s % 3600 / 60),
            run.begun, run.file->trips->len, run.ended, fleet_counts(run.fleet)->busy, run.cars,
            in_place ? "\033[K\r" : "\n");
}

/* The last order has time to be cooked and delivered, so that couriers' time is counted whole. */
static int64_t overtime_ms(void)
{
    if (run.product != PRODUCT_DELIVERY && run.product != PRODUCT_MIX)
        return replay_ms(OVERTIME_S);
    return replay_ms(PREPARATION_MOST_S + OVERTIME_S) + run.rules.delivery.freshness_s * 1000;
}

/* Starts the clock. The grace before giving up lets the last trip lose two drivers to silence, and
 * then end as a no-show. */
static void playback_begin(void)
{
    int64_t play_ms = replay_ms((double)last_offset_s()) + overtime_ms();
    const struct dispatch_rules *rules = &run.rules.dispatch;
    int64_t grace_s = 3 * rules->search_s + 2 * rules->silence_s + rules->no_show_s + 20;
    printf("Playing at %g times real speed with %zu cars, for about %.0f s.\n", settings.speed,
           run.cars, (double)play_ms / 1000);
    run.began_at_ms = clock_steady_ms();
    give_up_at_ms = run.began_at_ms + play_ms + grace_s * 1000;
    run.closes_at_wall_ms = clock_wall_ms() + play_ms;
    fleet_close_at(run.fleet, run.began_at_ms + play_ms);
}

static void playback_on_tick(evutil_socket_t unused, short events, void *context)
{
    size_t count = run.file->trips->len;
    if (!run.began_at_ms && fleet_counts(run.fleet)->on_road == run.cars)
        playback_begin();
    if (run.began_at_ms) {
        int64_t elapsed_ms = clock_steady_ms() - run.began_at_ms;
        while (run.begun < count && replay_ms((double)trip_offset_s(run.begun)) <= elapsed_ms)
            trip_begin(run.begun++);
        progress_show();
    }
    if (run.ended == count || clock_steady_ms() > give_up_at_ms)
        loop_stop();
}

static void playback_on_signal(evutil_socket_t number, short events, void *context)
{
    run.interrupted = true;
    loop_stop();
}

/* Once this returns, a signal ends the process in the usual way. */
static void playback_loop(void)
{
    struct event *watches[] = {
        event_new(loop_base(), -1, EV_PERSIST, playback_on_tick, NULL),
        evsignal_new(loop_base(), SIGINT, playback_on_signal, NULL),
        evsignal_new(loop_base(), SIGTERM, playback_on_signal, NULL),
    };
    timer_start(watches[0], TICK_MS);
    event_add(watches[1], NULL);
    event_add(watches[2], NULL);
    loop_run();
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++)
        event_free(watches[i]);
}

void playback_run(void)
{
    bookings_init();
    struct fleet_config config = fleet_config();
    run.fleet = fleet_start(&config);
    give_up_at_ms = clock_steady_ms() + FLEET_START_WAIT_MS + 10 * (int64_t)run.cars;
    playback_loop();
    client_close();
    run.took_ms = run.began_at_ms ? clock_steady_ms() - run.began_at_ms : 0;
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}
