/* Counts what is under way or waiting in the database, for the gauges and for flagfall status. */
#include <math.h>

#include "api/metrics.h"
#include "io/postgres.h"
#include "routes.h"

#define REPEATED " Every copy gives the same figure."

static struct gauge {
    const char *member; /* of the census */
    struct metric metric;
} gauges[] = {
    { "trips_waiting",
      { "flagfall_trips_waiting", METRIC_GAUGE, "Trips that are looking for a driver." REPEATED } },
    { "longest_wait_s",
      { "flagfall_longest_wait_seconds", METRIC_GAUGE, "The age of the oldest search." REPEATED } },
    { "drivers_on_trips",
      { "flagfall_drivers_on_trips", METRIC_GAUGE, "Drivers who have a trip." REPEATED } },
    { "offers_pending",
      { "flagfall_offers_pending", METRIC_GAUGE, "Offers that await an answer." REPEATED } },
    { "outbox_backlog",
      { "flagfall_outbox_backlog", METRIC_GAUGE,
        "Changes that geo-svc has yet to hear, counted up to 100,000." REPEATED } },
    { "outbox_lag_s",
      { "flagfall_outbox_lag_seconds", METRIC_GAUGE,
        "The age of the oldest change that geo-svc has yet to hear." REPEATED } },
};

/* Without a census they are NaN, which max() passes over: an old figure would outvote true ones. */
static void gauges_set(const json_t *census)
{
    for (struct gauge *gauge = gauges; gauge < gauges + G_N_ELEMENTS(gauges); gauge++)
        series_set(metric_series(&gauge->metric),
                   census ? json_get_number(census, gauge->member) : NAN);
}

static struct next census_on_taken(struct request *request, const struct row *row)
{
    gauges_set(row_json(request, row));
    return reply_row(request, row);
}

static struct next census_on_failure(struct request *request, enum problem problem)
{
    gauges_set(NULL);
    return reply_problem(request, problem, request->cause);
}

static struct next census_take(struct request *request)
{
    request->on_failure = census_on_failure;
    return await_pg(request, "trips.census", NULL, census_on_taken);
}

struct next census_get(struct request *request, const void *input)
{
    return census_take(request);
}

void census_start(void)
{
    static struct job job = { "census", 5000, census_take };
    gauges_set(NULL);
    job_start(&job);
}
