/* replay: plays recorded taxi trips through the public API, and reports what became of them. */
#include <errno.h>
#include <stdio.h>

#include "api/json.h"
#include "base/settings.h"
#include "replay/replay.h"
#include "replay/report.h"
#include "replay/tally.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

struct replay_settings settings;
struct run run = { .operator= { "replay-operator", ROLE_OPERATOR } };

#define OPTION(name, variable, ...) SETTING(name, variable, __VA_ARGS__, .flag_only = true)

static const struct setting replay_settings[] = {
    OPTION("trips", settings.trips, "A CSV file of trips."),
    OPTION("boundary", settings.boundary, "A GeoJSON outline, for when no city serves the trips.",
           .optional = true),
    OPTION("day", settings.day, "YYYY-MM-DD. Default: the day with the most trips.",
           .optional = true),
    OPTION("date-order", settings.date_order, "dmy or mdy, for dates such as 03/10/2016.",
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

void replay_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "replay: %s\n", message);
    g_free(message);
    exit(EXIT_USAGE);
}

/* 0 if the option is not given, else 1 or 2. */
static int option_choice(const char *name, const char *given, const char *one, const char *other)
{
    if (given && strcmp(given, one) != 0 && strcmp(given, other) != 0)
        replay_fail("--%s must be %s or %s, not \"%s\"", name, one, other, given);
    return !given ? 0 : strcmp(given, one) == 0 ? 1 : 2;
}

static int product_given(void)
{
    for (int product = 0; products[product]; product++)
        if (strcmp(settings.product, products[product]) == 0)
            return product;
    if (strcmp(settings.product, "mix") != 0)
        replay_fail("--product must be ride, pool, delivery or mix, not \"%s\"", settings.product);
    return PRODUCT_MIX;
}

static int64_t day_given(void)
{
    g_autofree char *midnight = g_strconcat(settings.day, " 00:00", NULL);
    struct wall_time time;
    if (cell_time(midnight, ORDER_UNKNOWN, &time) != TIME_READ)
        replay_fail("--day must be a date such as 2016-03-10, not \"%s\"", settings.day);
    return time.seconds / DAY_S;
}

static void trips_keep_first(struct trip_file *file, int64_t span_s)
{
    size_t kept = 0;
    while (kept < file->trips->len &&
           trip_file_at(file, kept)->pickup_s < trip_file_at(file, 0)->pickup_s + span_s)
        kept++;
    file->skipped[SKIP_OVER_LIMIT] += file->trips->len - kept;
    g_array_set_size(file->trips, kept);
}

static void trips_load(void)
{
    g_autofree char *fault = NULL;
    enum date_order order = option_choice("date-order", settings.date_order, "dmy", "mdy");
    struct trip_file *file = trip_file_load(settings.trips, order, &fault);
    if (!file)
        replay_fail("%s %s", settings.trips, fault);
    trip_file_keep_day(file, settings.day ? day_given() : trip_file_busiest_day(file));
    if (settings.minutes)
        trips_keep_first(file, settings.minutes * 60);
    trip_file_thin(file, settings.limit ? (size_t)settings.limit : SIZE_MAX);
    run.file = file;
}

static void figures_write(const json_t *figures)
{
    if (settings.json &&
        json_dump_file(figures, settings.json, JSON_INDENT(2) | JSON_REAL_PRECISION(8)) != 0)
        replay_fail("cannot write %s: %s", settings.json, g_strerror(errno));
}

static void service_open(void)
{
    if (!settings.url)
        replay_fail("--url is required; bench/replay starts a stack and gives it");
    if (!settings.secret)
        settings_refuse("token-secret", "is required");
    client_open(settings.url, settings.secret, tally_call);
    run.name = g_strdup_printf("replay-%08x", g_random_int());
}

/* Trips that are open only because the play was stopped say nothing about the service. */
static int replay_abandon(void)
{
    puts("Interrupted. Canceling the trips that are under way.");
    json_auto_t *open = audit_open_trips();
    audit_cancel(open);
    return EXIT_INTERRUPTED;
}

static int replay_judge(json_t *figures)
{
    if (!run.began_at_ms)
        printf("Only %zu of %zu cars came on shift, so nothing was played.\n",
               fleet_counts(run.fleet)->on_road, run.cars);
    json_object_update_new(figures, tally_results());
    report_results(figures);
    json_auto_t *stuck = audit_open_trips();
    json_auto_t *check = audit_check();
    report_audit(stuck, check);
    bool passed = run.ended == run.file->trips->len && stuck && json_array_size(stuck) == 0 &&
                  strcmp(json_get_text(check, "result"), "failed") != 0;
    json_object_update_new(
        figures, json_pack("{s:O?, s:O, s:b}", "stuck", stuck, "check", check, "passed", passed));
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int replay_run(json_t *figures)
{
    service_open();
    play_cast();
    stage_set();
    play_trips();
    int status = run.interrupted ? replay_abandon() : replay_judge(figures);
    fleet_sign_off(run.fleet);
    stage_strike();
    figures_write(figures);
    return status;
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "replay",
        "Plays recorded taxi trips through the public API in compressed time.\n"
        "Exits with 1 if a trip is left stuck or an invariant is broken.",
        .tables = { replay_settings },
    };
    settings_load(&program, argc, argv);
    option_choice("mode", settings.mode, "direct", "grab");
    option_choice("policy", settings.policy, "assignment", "nearest");
    run.product = product_given();
    setlinebuf(stdout);
    trips_load();
    bool has_trips = run.file->trips->len > 0;
    json_auto_t *figures = json_pack("{s:o}", "input", tally_input());
    report_input(json_object_get(figures, "input"));
    if (!has_trips)
        replay_fail("%s has no trips to play%s", settings.trips,
                    settings.day ? " on that day" : "");
    figures_write(figures); /* now, so that a bad path does not cost a whole run */
    return settings.dry_run ? EXIT_SUCCESS : replay_run(figures);
}
