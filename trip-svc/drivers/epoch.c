/* Polls geo-svc for its epoch, which changes when Redis has lost data. trips.geo_epoch_record()
 * then puts every driver into the outbox again. */
#include "routes.h"
#include "writes.h"

enum { EPOCH_POLL_MS = 500, EPOCH_BUSY_POLL_MS = 100 };

/* How far the resending has come, for the next poll to tell geo-svc. */
static json_t *progress;

/* The row has notes while states are being resent. Drivers' reports are waiting for those, so the
 * next poll comes sooner. */
static struct next epoch_on_noted(struct request *request, const struct row *row)
{
    progress = json_incref(row_json(request, row));
    if (row_notes(request, row))
        job_wake(&epoch_job, EPOCH_BUSY_POLL_MS);
    after_commit(request, row);
    return job_done(request);
}

static struct next epoch_on_read(struct request *request, int status, json_t *answer)
{
    return await_pg(request, "trips.geo_epoch_record", json_incref(answer), epoch_on_noted);
}

static struct next epoch_poll(struct request *request)
{
    return await_peer(request, geo_svc, "/internal/epoch",
                      g_steal_pointer(&progress) ?: json_object(), epoch_on_read);
}

struct job epoch_job = { "epoch", EPOCH_POLL_MS, epoch_poll };
