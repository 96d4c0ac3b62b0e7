/* Shows how quoted times compare with real ones: for one city to an operator, and for all cities as
 * gauges. Both read rides that have ended, so a trip's steps do no work for them. */
#include <math.h>

#include "routes.h"

static struct gauge gauges[] = {
    { "rides",
      { "flagfall_timed_rides", METRIC_GAUGE,
        "Recent rides whose quoted time is compared with their real one." REPEATED } },
    { "median_error",
      { "flagfall_quoted_time_error_ratio", METRIC_GAUGE,
        "The median share of their real time by which those quotes missed." REPEATED } },
    { "median_bias",
      { "flagfall_quoted_time_bias_ratio", METRIC_GAUGE,
        "The same with its sign, which is negative if quotes are too short." REPEATED } },
};

/* Without rides there is no median, and a 0 would read as perfect quotes. */
static void quoted_times_set(const json_t *figures)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++) {
        const json_t *figure = json_object_get(figures, gauges[i].member);
        series_set(metric_series(&gauges[i].metric),
                   json_is_number(figure) ? json_number_value(figure) : NAN);
    }
}

static struct next quoted_times_on_counted(struct request *request, const struct row *row)
{
    quoted_times_set(row_json(request, row));
    return job_done(request);
}

static struct next quoted_times_on_failure(struct request *request, enum problem problem)
{
    quoted_times_set(NULL);
    return reply_problem(request, problem, request->cause);
}

static struct next quoted_times_count(struct request *request)
{
    request->on_failure = quoted_times_on_failure;
    return await_pg(request, "trips.quoted_times_census", NULL, quoted_times_on_counted);
}

void quoted_times_start(void)
{
    static struct job job = { "quoted_times", 10000, quoted_times_count };
    quoted_times_set(NULL);
    job_start(&job);
}

static struct next quoted_times_on_timezone(struct request *request, int status, json_t *city)
{
    json_t *command = command_of(request);
    json_object_update(command, city);
    return await_pg(request, "trips.quoted_times_get", command, reply_row);
}

struct next quoted_times_get(struct request *request, const void *input)
{
    json_t *city = json_pack("{s:s}", "city", ((const struct activity_input *)input)->city);
    return await_peer(request, geo_svc, "/internal/timezone", city, quoted_times_on_timezone);
}
