/* Fires the deadlines in the database: those of offers, and those of trips. */
#include "news.h"
#include "routes.h"

static struct next deadlines_on_fired(struct request *request, const struct row *row)
{
    news_spread(request, row);
    return job_again_if_more(request, row_json(request, row));
}

static struct next deadlines_run(struct request *request)
{
    return await_pg(request, "trips.deadlines_fire", NULL, deadlines_on_fired);
}

struct job deadlines_job = { "deadlines", 200, deadlines_run };
