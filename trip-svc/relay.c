/* Keeps geo-svc's copy of each driver's state true: change by change, and whole after a loss. */
#include "news.h"
#include "routes.h"

static void states_on_claimed(const json_t *states)
{
    news_of_drivers(json_object_get(states, "drivers"));
}

struct outbox_relay states_relay = { "trips.outbox_claim", "/internal/states", "trips.outbox_clear",
                                     states_on_claimed };

enum { EPOCH_POLL_MS = 500, EPOCH_BUSY_POLL_MS = 100 };

/* How far the resending has come, for the next poll to tell geo-svc. */
static json_t *progress;

/* While there is more to tell or to send, drivers' reports are waiting for it. */
static struct next epoch_on_noted(struct request *request, const struct row *row)
{
    progress = json_incref(row_json(request, row));
    if (row_notes(request, row))
        job_wake(&epoch_job, EPOCH_BUSY_POLL_MS);
    news_spread(request, row);
    return job_done(request);
}

static struct next epoch_on_read(struct request *request, int status, json_t *answer)
{
    return await_pg(request, "trips.epoch_note", json_incref(answer), epoch_on_noted);
}

static struct next epoch_poll(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/epoch",
                      g_steal_pointer(&progress) ?: json_object(), epoch_on_read);
}

struct job epoch_job = { "epoch", EPOCH_POLL_MS, epoch_poll };
