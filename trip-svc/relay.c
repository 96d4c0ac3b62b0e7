/* Keeps geo-svc's copy of each driver's state true: change by change, and whole after a loss. */
#include "news.h"
#include "routes.h"

enum { GATHER_MIN_MS = 5, GATHER_MAX_MS = 50 };

static size_t last_batch;

/* A batch costs as much as thirty of its rows, so the busier it is, the longer rows may gather. */
void relay_wake(void)
{
    job_wake(&relay_job, (int64_t)CLAMP(last_batch, GATHER_MIN_MS, GATHER_MAX_MS));
}

static struct next relay_on_cleared(struct request *request, const struct row *row)
{
    return json_is_true(json_object_get(request->state, "more")) ? job_again(request)
                                                                 : job_done(request);
}

static struct next relay_on_delivered(struct request *request, int status, json_t *answer)
{
    return await_pg(request, "trips.outbox_clear", json_incref(request->state), relay_on_cleared);
}

/* If anything fails from here on, the claim runs out and the rows are claimed again. */
static struct next relay_on_claimed(struct request *request, const struct row *row)
{
    json_t *states = row_json(request, row);
    last_batch = json_array_size(json_object_get(states, "drivers"));
    if (row->problem == PROBLEM_not_found)
        return job_done(request);
    request->state = row_notes(request, row);
    news_of_drivers(json_object_get(states, "drivers"));
    return await_peer(request, geo_svc, "/internal/states", json_incref(states),
                      relay_on_delivered);
}

static struct next relay_run(struct request *request)
{
    return await_pg(request, "trips.outbox_claim", NULL, relay_on_claimed);
}

struct job relay_job = { "relay", 250, relay_run };

static struct next epoch_on_noted(struct request *request, const struct row *row)
{
    news_spread(request, row);
    return job_done(request);
}

static struct next epoch_on_read(struct request *request, int status, json_t *answer)
{
    return await_pg(request, "trips.epoch_note", json_incref(answer), epoch_on_noted);
}

static struct next epoch_poll(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/epoch", json_object(), epoch_on_read);
}

struct job epoch_job = { "epoch", 500, epoch_poll };
