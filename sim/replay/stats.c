/* Keeps every sample, since a replay is short. Waits are measured by the service's own
 * timestamps. */
#include "replay/stats.h"

#include "api/json.h"
#include "percentile.h"
#include "replay/product_stats.h"
#include "replay/run.h"
#include "replay/trip_events.h"

enum wait { WAIT_OFFER, WAIT_ACCEPT, WAIT_ARRIVE, WAIT_COUNT };
static const char *const wait_names[] = { "first_offer", "driver_accepted", "driver_arrived" };

/* A trip's outcome is named after the action that ended it. */
static const struct {
    const char *action, *name;
} outcomes[] = {
    { "complete", "completed" },         { "cancel", "rider_canceled" },
    { "no_show", "rider_did_not_show" }, { "refuse", "merchant_refused" },
    { "expire", "no_driver_found" },
};

static struct {
    GArray *waits_s[WAIT_COUNT];
    GArray *latencies_ms[CALL_COUNT];
    json_t *problems[CALL_COUNT]; /* counts by code */
    size_t outcomes[G_N_ELEMENTS(outcomes)];
    json_t *refusals;
    size_t taken_from_silent;
} stats;

static void count_add(json_t **counts, const char *name)
{
    *counts = *counts ?: json_object();
    json_object_set_new(*counts, name, json_integer(json_get_integer(*counts, name) + 1));
}

static void sample_add(GArray **samples, double value)
{
    *samples = *samples ?: g_array_new(false, false, sizeof value);
    g_array_append_val(*samples, value);
}

static double samples_percentile(GArray *samples, size_t percent)
{
    return round(1000 * percentile_of((double *)samples->data, samples->len, percent)) / 1000;
}

static json_t *samples_json(GArray *samples)
{
    return json_pack("{s:i, s:f, s:f, s:f}", "count", (int)samples->len, "p50",
                     samples_percentile(samples, 50), "p90", samples_percentile(samples, 90), "p99",
                     samples_percentile(samples, 99));
}

/* Calls made before or after the playback are not counted. */
void stats_add_call(enum call call, const struct fetch_result *reply, int64_t took_us)
{
    if (!run.began_at_ms || run.took_ms)
        return;
    sample_add(&stats.latencies_ms[call], (double)took_us / 1000);
    if (!reply_is_success(reply))
        count_add(&stats.problems[call], reply_code(reply));
}

static void wait_add(enum wait wait, const json_t *events, int64_t until_ms)
{
    int64_t waited_ms = until_ms - events_first_ms(events);
    if (until_ms > 0)
        sample_add(&stats.waits_s[wait], (double)waited_ms / 1000);
}

void stats_add_trip(const struct trip_result *result)
{
    const json_t *events = result->events;
    product_stats_add(result);
    if (result->refusal) {
        count_add(&stats.refusals, result->refusal);
        return;
    }
    const json_t *last = json_array_get(events, json_array_size(events) - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        stats.outcomes[i] += event_is(last, "action", outcomes[i].action);
    for (size_t i = 0; i < json_array_size(events); i++)
        stats.taken_from_silent += event_is(json_array_get(events, i), "action", "unassign");
    wait_add(WAIT_OFFER, events,
             result->first_offer_expires_at_ms - run.rules.dispatch.offer_s * 1000);
    wait_add(WAIT_ACCEPT, events, events_last_ms(events, "accepted"));
    wait_add(WAIT_ARRIVE, events, events_last_ms(events, "arrived"));
}

static json_t *outcomes_json(void)
{
    json_t *counts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        json_object_set_new(counts, outcomes[i].name, json_integer((json_int_t)stats.outcomes[i]));
    json_object_update(counts, stats.refusals);
    if (run.begun > run.ended)
        json_object_set_new(counts, "unfinished",
                            json_integer((json_int_t)(run.begun - run.ended)));
    return counts;
}

static json_t *drivers_json(void)
{
    const struct fleet_counts *counts = fleet_counts(run.fleet);
    return json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:i}", "offers_considered",
                     (int)counts->offers, "declined", (int)counts->declined, "ignored",
                     (int)counts->ignored, "chose_to_cancel", (int)counts->canceled, "went_silent",
                     (int)counts->silences, "lost_the_trip_by_silence",
                     (int)stats.taken_from_silent, "moves_on_advice", (int)counts->advices);
}

static json_t *waits_json(void)
{
    json_t *waits = json_object();
    for (int wait = 0; wait < WAIT_COUNT; wait++)
        if (stats.waits_s[wait])
            json_object_set_new(waits, wait_names[wait], samples_json(stats.waits_s[wait]));
    return waits;
}

static json_t *calls_json(void)
{
    json_t *calls = json_object();
    for (int call = 0; call < CALL_COUNT; call++) {
        if (!stats.latencies_ms[call])
            continue;
        json_t *figures = samples_json(stats.latencies_ms[call]);
        json_object_set_new(figures, "problems",
                            json_incref(stats.problems[call]) ?: json_object());
        json_object_set_new(calls, call_name(call), figures);
    }
    return calls;
}

static json_t *setup_json(void)
{
    json_t *setup = schema_write(&city_settings_schema, &run.rules);
    json_object_del(setup, "tariff");
    json_object_update_new(setup,
                           json_pack("{s:f, s:i, s:I, s:I, s:s, s:b}", "speed", settings.speed,
                                     "cars", (int)run.cars, "report_ms", (json_int_t)run.report_ms,
                                     "seed", (json_int_t)settings.seed, "product", settings.product,
                                     "ideal", settings.ideal));
    return setup;
}

json_t *stats_results(void)
{
    json_auto_t *counts = outcomes_json();
    double served = (double)json_get_integer(counts, "completed") / (double)MAX(run.begun, 1);
    json_t *results = setup_json();
    json_object_update_new(
        results, json_pack("{s:f, s:i, s:f, s:O, s:o, s:o, s:o, s:o}", "took_s",
                           (double)run.took_ms / 1000, "requests", (int)run.begun, "served_share",
                           served, "outcomes", counts, "products", product_stats_json(), "drivers",
                           drivers_json(), "waits_s", waits_json(), "calls_ms", calls_json()));
    return results;
}

static json_t *pickup_time_json(size_t index)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(trip_file_at(run.file, index)->pickup_s);
    g_autofree char *text = g_date_time_format(time, "%F %T");
    return json_string(text);
}

/* The mean trip lets a user see at a glance whether the columns were understood. */
static json_t *mean_trip_json(void)
{
    double count = run.file->trips->len, lat = 0, lon = 0, metres = 0, seconds = 0, people = 0;
    for (size_t i = 0; i < run.file->trips->len; i++) {
        const struct trip_record *trip = trip_file_at(run.file, i);
        lat += trip->pickup.lat;
        lon += trip->pickup.lon;
        metres += point_distance_m(trip->pickup, trip->dropoff);
        seconds += (double)trip->duration_s;
        people += trip->passengers;
    }
    return json_pack("{s:o, s:f, s:f, s:f}", "pickup",
                     json_point((struct point){ lat / count, lon / count }), "distance_m",
                     metres / count, "duration_s", seconds / count, "passengers", people / count);
}

json_t *stats_input(void)
{
    const struct trip_file *file = run.file;
    json_t *skipped = json_object();
    for (int skip = SKIP_NONE + 1; skip < SKIP_COUNT; skip++)
        json_object_set_new(skipped, skip_reasons[skip].name,
                            json_integer((json_int_t)file->skipped[skip]));
    json_t *input =
        json_pack("{s:i, s:i, s:o, s:s?}", "rows", (int)file->rows, "trips", (int)file->trips->len,
                  "skipped", skipped, "first_bad_cell", file->first_bad_cell);
    if (file->trips->len > 0)
        json_object_update_new(input, json_pack("{s:o, s:o, s:o}", "from", pickup_time_json(0),
                                                "to", pickup_time_json(file->trips->len - 1),
                                                "mean", mean_trip_json()));
    return input;
}
