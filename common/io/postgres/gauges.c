/* Refreshes the gauges every few seconds, and whenever flagfall status asks for their figures. */
#include "io/postgres/gauges.h"

#include <math.h>

#include "io/postgres/postgres.h"
#include "io/process/job.h"

static const struct sql_gauges *own;

/* When the count fails the gauges become NaN, which Prometheus's max() ignores. A stale figure
 * could otherwise hide the true ones of other copies. */
static void gauges_set(const json_t *figures)
{
    for (struct gauge *gauge = own->gauges; gauge->member; gauge++)
        series_set(metric_series(&gauge->metric),
                   figures ? json_get_number(figures, gauge->member) : NAN);
}

static struct next gauges_on_counted(struct request *request, const struct row *row)
{
    gauges_set(row_json(request, row));
    return reply_row(request, row);
}

static struct next gauges_on_failure(struct request *request, enum problem problem)
{
    gauges_set(NULL);
    return reply_problem(request, problem, request->cause);
}

static struct next gauges_count(struct request *request)
{
    request->on_failure = gauges_on_failure;
    return await_pg(request, own->function, NULL, gauges_on_counted);
}

struct next sql_gauges_get(struct request *request, const void *input)
{
    return gauges_count(request);
}

void sql_gauges_start(const struct sql_gauges *gauges)
{
    static struct job job = { "census", 5000, gauges_count };
    own = gauges;
    gauges_set(NULL);
    job_start(&job);
}
