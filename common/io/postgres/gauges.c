/* Takes a daemon's census every few seconds, and whenever flagfall status asks. */
#include "io/postgres/gauges.h"

#include <math.h>

#include "io/postgres/postgres.h"
#include "io/process/job.h"

static const struct sql_gauges *own;

/* Without a census they are NaN, which max() passes over: an old figure would outvote true ones. */
static void gauges_set(const json_t *census)
{
    for (struct gauge *gauge = own->gauges; gauge->member; gauge++)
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

static struct next census_run(struct request *request)
{
    request->on_failure = census_on_failure;
    return await_pg(request, own->function, NULL, census_on_taken);
}

struct next sql_gauges_get(struct request *request, const void *input)
{
    return census_run(request);
}

void sql_gauges_start(const struct sql_gauges *census)
{
    static struct job job = { "census", 5000, census_run };
    own = census;
    gauges_set(NULL);
    job_start(&job);
}
