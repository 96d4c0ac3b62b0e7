/* The jobs that move trips on by time. One fires the deadlines of offers and of trips without a
 * driver. The other takes trips away from drivers who have long stopped reporting. */
#include "routes.h"
#include "writes.h"

/* The least pause between runs, so that offers that run out close together share a commit. */
enum { DEADLINES_REST_MS = 50 };

/* The next run is when the next offer runs out, since another driver is waiting for that trip. */
static struct next deadlines_on_fired(struct request *request, const struct row *row)
{
    after_commit(request, row);
    const json_t *fired = row_json(request, row);
    const json_t *next_ms = json_object_get(fired, "next_ms");
    if (json_is_integer(next_ms))
        job_wake(&deadlines_job, MAX(json_integer_value(next_ms), DEADLINES_REST_MS));
    return job_again_if_more(request, fired);
}

static struct next deadlines_run(struct request *request)
{
    return await_pg(request, "trips.deadlines_fire", NULL, deadlines_on_fired);
}

struct job deadlines_job = { "deadlines", 200, deadlines_run };

static struct next silence_on_judged(struct request *request, const struct row *row)
{
    after_commit(request, row);
    return job_again(request);
}

static struct next silence_on_epoch(struct request *request, int status, json_t *answer)
{
    json_object_update(request->state, answer);
    return await_pg(request, "trips.silent_drivers_unassign", json_incref(request->state),
                    silence_on_judged);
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
    return await_pg(request, "trips.silent_drivers_claim", NULL, silence_on_claimed);
}

struct job silence_job = { "silence", 500, silence_run };
