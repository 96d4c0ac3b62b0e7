/* replay: plays recorded taxi trips through the public API, and reports what became of them. */
#include <errno.h>
#include <stdio.h>

#include "api/json.h"
#include "fleet/channel.h"
#include "fleet/phone.h"
#include "input/options.h"
#include "input/trip_filter.h"
#include "replay/city.h"
#include "replay/final_checks.h"
#include "replay/playback.h"
#include "replay/report.h"
#include "replay/run.h"
#include "replay/stats.h"

enum { EXIT_INTERRUPTED = 130 };

static const struct setting replay_settings[] = {
    OPTION("boundary", settings.boundary, "A GeoJSON outline, for when no city serves the trips.",
           .optional = true),
    OPTION("minutes", settings.minutes, "Play only so many of the day's first minutes.",
           .optional = true, .min = 1, .max = 24 * 60),
    OPTION("limit", settings.limit, "The most trips to play, spread over the day; 0 for all.",
           .fallback = "0", .max = 1e7),
    OPTION("speed", settings.speed, "Recorded seconds in each real one.", .fallback = "25",
           .min = 1, .max = 10000),
    OPTION("fleet", settings.fleet, "How many cars. Default: enough for the busiest minute.",
           .optional = true, .min = 1, .max = 50000),
    OPTION("mode", settings.mode, "direct (the default) or grab.", .optional = true),
    OPTION("product", settings.product, "ride, pool, delivery or mix.", .fallback = "ride"),
    OPTION("policy", settings.policy, "assignment (the default), or nearest as a baseline.",
           .optional = true),
    OPTION("merchants", settings.merchants, "How many places deliveries come from.",
           .fallback = "30", .min = 1, .max = 10000),
    OPTION("ideal", settings.ideal,
           "No rider or driver lets anybody down, and stops take no time."),
    OPTION("seed", settings.seed, "For the merchants' places, and everybody's whims.",
           .fallback = "1", .max = INT32_MAX),
    OPTION("json", settings.json, "A file to write the figures to as well.", .optional = true),
    OPTION("dry-run", settings.dry_run, "Only say what was read and skipped."),
    OPTION("url", settings.url, "The public address of a running stack.", .optional = true),
    SETTING("token-secret", settings.secret, "The key that its tokens are signed with.",
            .optional = true, .min = TOKEN_SECRET_MIN),
    SETTING("database-url", settings.database_url, "Its database, for the closing check.",
            .optional = true),
    { 0 },
};

static int product_given(void)
{
    for (int product = 0; products[product]; product++)
        if (strcmp(settings.product, products[product]) == 0)
            return product;
    if (strcmp(settings.product, "mix") != 0)
        usage_fail("--product must be ride, pool, delivery or mix, not \"%s\"", settings.product);
    return PRODUCT_MIX;
}

static void trips_load(void)
{
    run.file = options_load_trips(TRIPS_AS_RECORDED);
    if (settings.minutes)
        trip_file_keep_first(run.file, settings.minutes * 60);
    trip_file_thin(run.file, settings.limit ? (size_t)settings.limit : SIZE_MAX);
}

static void figures_write(const json_t *figures)
{
    if (settings.json &&
        json_dump_file(figures, settings.json, JSON_INDENT(2) | JSON_REAL_PRECISION(8)) != 0)
        usage_fail("cannot write %s: %s", settings.json, g_strerror(errno));
}

/* Without this, a wrong address or certificate would show only as cars that never come on shift. */
static void link_check(void)
{
    static struct person driver = { "replay-driver", ROLE_DRIVER };
    const char *url = channels_prepare(settings.url);
    g_autofree char *fault = phone_try_link(&driver);
    if (fault)
        usage_fail("cannot open a driver's link at %s: %s; see --driver-url and --driver-ca-file",
                   url, fault);
}

static void service_open(void)
{
    if (!settings.url)
        usage_fail("--url is required; bench/replay starts a stack and gives it");
    if (!settings.secret)
        settings_refuse("token-secret", "is required");
    client_open(settings.url, settings.secret, stats_add_call);
    link_check();
    run.name = g_strdup_printf("replay-%08x", g_random_int());
}

/* After an interruption, open trips are no fault of the service, so they are canceled and not
 * reported. */
static int replay_abandon(void)
{
    puts("Interrupted. Canceling the trips that are under way.");
    json_auto_t *open = open_trips_list();
    open_trips_cancel(open);
    return EXIT_INTERRUPTED;
}

static int replay_conclude(json_t *figures)
{
    if (!run.began_at_ms)
        printf("Only %zu of %zu cars came on shift, so nothing was played.\n",
               fleet_counts(run.fleet)->on_road, run.cars);
    json_object_update_new(figures, stats_results());
    report_results(figures);
    json_auto_t *stuck = open_trips_list();
    json_auto_t *check = invariants_check();
    report_final_checks(stuck, check);
    bool passed = run.ended == run.file->trips->len && stuck && json_array_size(stuck) == 0 &&
                  strcmp(json_get_text(check, "result"), "failed") != 0;
    json_object_update_new(
        figures, json_pack("{s:O?, s:O, s:b}", "stuck", stuck, "check", check, "passed", passed));
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int replay_run(json_t *figures)
{
    service_open();
    playback_size_fleet();
    city_set_up();
    playback_run();
    int status = run.interrupted ? replay_abandon() : replay_conclude(figures);
    fleet_go_offline(run.fleet);
    city_tear_down();
    figures_write(figures);
    return status;
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "replay",
        "Plays recorded taxi trips through the public API in compressed time.\n"
        "Exits with 1 if a trip is left stuck or an invariant is broken.",
        .tables = { trip_settings, replay_settings, channel_settings },
    };
    settings_load(&program, argc, argv);
    if (settings.mode)
        option_choice("mode", settings.mode, (const char *[]){ "direct", "grab" });
    if (settings.policy)
        option_choice("policy", settings.policy, dispatch_policies);
    run.product = product_given();
    setlinebuf(stdout);
    trips_load();
    bool has_trips = run.file->trips->len > 0;
    json_auto_t *figures = json_pack("{s:o}", "input", stats_input());
    report_input(json_object_get(figures, "input"), run.file);
    if (!has_trips)
        usage_fail("%s has no trips to play%s", trip_options.path,
                   trip_options.day ? " on that day" : "");
    figures_write(figures); /* now too, so that a bad path does not cost a whole run */
    return settings.dry_run ? EXIT_SUCCESS : replay_run(figures);
}
