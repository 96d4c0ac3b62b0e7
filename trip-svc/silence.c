/* Takes their trips from drivers who have long stopped reporting. */
#include "news.h"
#include "routes.h"

static struct next silence_on_judged(struct request *request, const struct row *row)
{
    news_spread(request, row);
    return job_again(request);
}

static struct next silence_on_epoch(struct request *request, int status, json_t *answer)
{
    json_object_update(request->state, answer);
    return await_pg(request, "trips.silence_judge", json_incref(request->state), silence_on_judged);
}

/* The epoch is read last: if it has not changed, a missing position really is missing. */
static struct next silence_on_positions(struct request *request, int status, json_t *answer)
{
    json_object_update(request->state, answer);
    return await_peer(request, geo_svc, "/internal/epoch", json_object(), silence_on_epoch);
}

static struct next silence_on_claimed(struct request *request, const struct row *row)
{
    request->state = row_json(request, row);
    json_t *drivers = json_object_get(request->state, "drivers");
    if (json_array_size(drivers) == 0)
        return job_done(request);
    return await_peer(request, geo_svc, "/internal/positions",
                      json_pack("{s:O}", "drivers", drivers), silence_on_positions);
}

static struct next silence_run(struct request *request)
{
    return await_pg(request, "trips.silence_claim", NULL, silence_on_claimed);
}

struct job silence_job = { "silence", 500, silence_run };
