/* Turns the notes of SQL functions into metrics, and into the log lines that bear a trip's id. */
#include "monitoring/outcomes.h"

#include <math.h>

#include "api/metrics.h"
#include "base/log.h"

static const double wait_bounds_s[] = { 0.05, 0.1, 0.25, 0.5, 1,   2.5, 5,
                                        10,   15,  30,   60,  120, 300, INFINITY };

static struct metric steps = { "flagfall_trip_steps_total", METRIC_COUNTER,
                               "Steps that trips have taken, by outcome." };
static struct metric unbatched = { "flagfall_trip_steps_unbatched_total", METRIC_COUNTER,
                                   "Steps sent again alone, since their batch was undone." };
static struct metric offers = { "flagfall_offers_made_total", METRIC_COUNTER,
                                "Offers made to drivers." };
static struct metric closed_offers = { "flagfall_offers_closed_total", METRIC_COUNTER,
                                       "Offers that have ended, by outcome." };
static struct metric first_offers = { "flagfall_time_to_first_offer_seconds", METRIC_HISTOGRAM,
                                      "Time from a booking to its first offer.", wait_bounds_s };
static struct metric matches = { "flagfall_time_to_match_seconds", METRIC_HISTOGRAM,
                                 "Time from a booking to its first driver.", wait_bounds_s };

/* A step's outcome is the status that it leads to, with some exceptions. The three ways into
 * `searching` are told apart, and steps that change only a fare or a reservation have their own. */
static const char *const step_outcomes[] = { "requested", "accepted", "reopened",    "arrived",
                                             "scheduled", "released", "in_progress", "completed",
                                             "canceled",  "expired",  "settled",     "reserved",
                                             "unreserved" };
static const char *const offer_outcomes[] = { "accepted", "declined", "expired", "withdrawn" };

void outcomes_start(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(step_outcomes); i++)
        metric_series(&steps, "outcome", step_outcomes[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(offer_outcomes); i++)
        metric_series(&closed_offers, "outcome", offer_outcomes[i]);
    metric_series(&unbatched);
    metric_series(&offers);
    metric_series(&first_offers);
    metric_series(&matches);
}

static void wait_record(struct metric *metric, const json_t *note)
{
    const char *waited_s = json_get_text(note, "waited_s");
    if (waited_s)
        series_observe(metric_series(metric), fmax(0, g_ascii_strtod(waited_s, NULL)));
}

static void step_record(const struct request *request, const json_t *step)
{
    const char *outcome = json_get_text(step, "outcome");
    series_add(metric_series(&steps, "outcome", outcome), 1);
    wait_record(&matches, step);
    log_info("trip_step", "request_id", request->id, "trip_id", json_get_text(step, "trip_id"),
             "outcome", outcome, "action", json_get_text(step, "action"), "actor",
             json_get_text(step, "actor"), "city", json_get_text(step, "city"), "rider_id",
             json_get_text(step, "rider_id"), "driver_id", json_get_text(step, "driver_id"));
}

static void offered_record(const struct request *request, const json_t *offered)
{
    double drivers = json_get_number(offered, "drivers");
    series_add(metric_series(&offers), drivers);
    wait_record(&first_offers, offered);
    log_info("trip_offered", "request_id", request->id, "trip_id",
             json_get_text(offered, "trip_id"), "drivers", LOG_NUMBER(drivers));
}

void outcomes_record(const struct request *request, const json_t *notes)
{
    size_t index = 0;
    const char *outcome = NULL;
    json_t *note = NULL;
    json_array_foreach (json_object_get(notes, "steps"), index, note)
        step_record(request, note);
    json_array_foreach (json_object_get(notes, "offered"), index, note)
        offered_record(request, note);
    json_object_foreach (json_object_get(notes, "closed_offers"), outcome, note)
        series_add(metric_series(&closed_offers, "outcome", outcome), json_number_value(note));
}

void outcomes_note_unbatched(void)
{
    series_add(metric_series(&unbatched), 1);
}
