/* The relay's background job. If anything fails after rows are claimed, the claim expires and they
 * are claimed again. */
#include "io/outbound/outbox_relay.h"

#include "io/postgres/postgres.h"

enum { POLL_MS = 250, GATHER_MIN_MS = 5, GATHER_MAX_MS = 50 };

static struct outbox_relay *relay_of(const struct request *request)
{
    return (struct outbox_relay *)((char *)request->owner - offsetof(struct outbox_relay, job));
}

static struct next relay_on_cleared(struct request *request, const struct row *row)
{
    return job_again_if_more(request, request->state);
}

static struct next relay_on_delivered(struct request *request, int status, json_t *answer)
{
    return await_pg(request, relay_of(request)->clear, json_incref(request->state),
                    relay_on_cleared);
}

static struct next relay_on_claimed(struct request *request, const struct row *row)
{
    struct outbox_relay *relay = relay_of(request);
    request->state = row_notes(request, row);
    relay->last_batch = json_array_size(json_object_get(request->state, "ids"));
    if (row->problem == PROBLEM_not_found)
        return job_done(request);
    json_t *body = row_json(request, row);
    if (relay->on_claimed)
        relay->on_claimed(body);
    return await_peer(request, relay->peer, relay->path, json_incref(body), relay_on_delivered);
}

static struct next relay_run(struct request *request)
{
    return await_pg(request, relay_of(request)->claim, NULL, relay_on_claimed);
}

void outbox_relay_start(struct outbox_relay *relay, struct peer *peer)
{
    relay->peer = peer;
    relay->job = (struct job){ "relay", POLL_MS, relay_run };
    job_start(&relay->job);
}

/* A batch's fixed cost equals that of thirty rows. So the busier the relay is, the longer it lets
 * rows gather: a millisecond for each row of the last batch. */
void outbox_relay_wake(struct outbox_relay *relay)
{
    job_wake_when_rested(&relay->job,
                         (int64_t)CLAMP(relay->last_batch, GATHER_MIN_MS, GATHER_MAX_MS));
}
