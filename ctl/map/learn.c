/* flagfall map learn: sends map-svc the trips of a CSV file, to learn a city's speeds from. */
#include <glib/gstdio.h>
#include <stdio.h>

#include "api/json.h"
#include "base/clock.h"
#include "base/formats/time_zone.h"
#include "client/api_client.h"
#include "command/command.h"
#include "input/options.h"
#include "input/trip_filter.h"
#include "map/progress.h"
#include "map/serving.h"
#include "map/trip_times.h"
#include "roads/learning/learning.h"

enum {
    FILE_MAX_MB = 300,
    TRIPS_MAX = 1000 * 1000,
    TURN_WAIT_MS = 5 * 60 * 1000,
    RETRY_US = 200 * 1000
};

static const struct {
    const char *member, *words;
} refusals[] = {
    { "off_map", "an end is not near the map's streets, or there is no route" },
    { "too_short", "under 150 m long" },
    { "implausible", "far quicker or slower than can be believed" },
};

static const char *date_order, *offsets;

static const struct setting learn_settings[] = {
    OPTION("date-order", date_order, "dmy or mdy, for dates such as 03/10/2016.", .optional = true),
    OPTION("offsets", offsets,
           "apply converts times to the city's clock, from their offset or else from UTC. ignore "
           "takes them as they stand.",
           .optional = true),
    { 0 },
};

/* A file names nobody, so each trip counts as other people's, unless it repeats a row. */
static json_t *trip_json(const struct trip_record *trip)
{
    json_t *cells =
        json_pack("[I, I, f, f, f, f, i]", (json_int_t)trip->pickup_s, (json_int_t)trip->duration_s,
                  trip->pickup.lat, trip->pickup.lon, trip->dropoff.lat, trip->dropoff.lon, 0);
    g_autofree char *text = json_text(cells);
    json_array_append_new(cells, json_integer(g_str_hash(text)));
    json_array_append_new(cells, json_integer(g_str_hash(text)));
    return cells;
}

/* Each lesson takes trips from the whole file, so that the last does not outweigh the others'
 * hours. Of the trips that end after the last has begun, a file has only the slow ones. */
static json_t *lesson_json(const char *city, const struct trip_file *file, size_t index,
                           size_t count)
{
    json_t *trips = json_array();
    for (size_t i = index; i < file->trips->len; i += count)
        json_array_append_new(trips, trip_json(trip_file_at(file, i)));
    return json_pack("{s:s, s:o, s:I}", "city", city, "trips", trips, "until_s",
                     (json_int_t)trip_file_at(file, file->trips->len - 1)->pickup_s + 60);
}

/* Adds the answer's counts to the totals. On a failure it says why, and returns false. */
static bool lesson_send(const json_t *lesson, json_t *totals)
{
    struct fetch_result reply = serving_post("/internal/lessons", lesson);
    for (int64_t until_ms = clock_steady_ms() + TURN_WAIT_MS;
         reply.status == 202 && clock_steady_ms() < until_ms;
         reply = serving_post("/internal/lessons", lesson)) {
        json_decref(reply.body);
        g_usleep(RETRY_US);
    }
    json_auto_t *answer = reply.body;
    if (reply.status != 200) {
        progress_end();
        command_fail("map-svc did not take all the trips: %s", reply.fault ?: json_get_text(answer, "detail") ?: "it stayed busy with others");
        return false;
    }
    const char *member = NULL;
    json_t *number = NULL;
    json_object_del(totals, "speeds_revision");
    json_object_foreach (answer, member, number)
        json_object_set_new(
            totals, member,
            json_integer(json_get_integer(totals, member) + json_integer_value(number)));
    return true;
}

static void skips_print(const struct trip_file *file, const json_t *totals)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        if (json_get_integer(totals, refusals[i].member) > 0)
            printf("  %6.0f skipped: %s\n", json_get_number(totals, refusals[i].member),
                   refusals[i].words);
    trip_file_print_skips(file);
}

static int file_teach(const char *city, const char *path, const struct trip_file *file)
{
    size_t count = (file->trips->len + LESSON_TRIPS_MAX - 1) / LESSON_TRIPS_MAX;
    json_auto_t *totals = json_object();
    progress_begin("Learning", 0.1, 1);
    for (size_t i = 0; i < count; i++) {
        json_auto_t *lesson = lesson_json(city, file, i, count);
        if (!lesson_send(lesson, totals))
            return EXIT_FAILURE;
        progress_show((double)(i + 1) / (double)count);
    }
    progress_end();
    double used = json_get_number(totals, "used");
    bool are_enough = used >= TERM_RIDERS_MIN;
    if (are_enough && serving_await(city, "speeds_revision",
                                    json_get_integer(totals, "speeds_revision")) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    printf("Read %zu rows. %s goes by %.0f more trips.\n", file->rows, city, are_enough ? used : 0);
    skips_print(file, totals);
    if (are_enough)
        return EXIT_SUCCESS;
    if (json_get_integer(totals, "implausible") >= TERM_RIDERS_MIN)
        return command_fail("%s has mostly trips whose times do not fit their distances, so none "
                            "was believed; check its times",
                            path);
    return command_fail("%s has fewer than %d trips that can be learned from", path,
                        TERM_RIDERS_MIN);
}

static enum offset_use option_offset_use(void)
{
    if (offsets && !g_str_equal(offsets, "apply") && !g_str_equal(offsets, "ignore"))
        settings_refuse("offsets", "must be apply or ignore");
    return !offsets                        ? OFFSETS_UNKNOWN
           : g_str_equal(offsets, "apply") ? OFFSETS_APPLY
                                           : OFFSETS_IGNORE;
}

int map_learn_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall map learn",
        "Learns how fast a city's streets are at each time of the week, from a CSV file of past "
        "trips.\n"
        "It needs each trip's pickup and drop-off: their times on the city's clock, latitudes and "
        "longitudes.\nThe trips themselves are not kept.",
        "CITY FILE",
        { learn_settings, api_client_settings, serving_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    if (g_strv_length(operands) != 2)
        return command_fail("needs a city's id and a file; try --help");
    const char *city = operands[0], *path = operands[1];
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > FILE_MAX_MB * 1000L * 1000)
        return command_fail(
            "%s is over %d MB; learn from a sample of it, or from its parts in turn", path,
            FILE_MAX_MB);
    enum offset_use use = option_offset_use();
    const char *if_absent = "is not a city with a map; see flagfall map import";
    json_auto_t *map = api_client_get("/v1/maps/{id}", city, if_absent);
    json_auto_t *terms = map ? api_client_get("/v1/cities/{id}", city, if_absent) : NULL;
    if (!terms)
        return EXIT_FAILURE;
    g_autofree char *fault = NULL;
    g_autoptr(TripFile) file =
        trip_file_load(path, option_date_order(date_order), TRIPS_AS_RECORDED, &fault);
    if (!file)
        return command_fail("%s %s", path, fault);
    g_autoptr(GTimeZone) zone =
        time_zone_new(json_get_text(terms, "timezone")) ?: g_time_zone_new_utc();
    const char *flaw = trip_times_prepare(file, zone, use);
    if (flaw)
        return command_fail("%s %s", path, flaw);
    trip_file_thin(file, TRIPS_MAX);
    return file_teach(city, path, file);
}
