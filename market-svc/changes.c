/* Writes that are not batched: those of handlers, and those that fall due. */
#include "cache.h"
#include "routes.h"

/* Long enough for a batch's queued orders to be decided together with the next one's. */
enum { QUEUE_GATHER_MS = 10 };

void changes_follow(struct request *request, const struct row *row)
{
    json_t *notes = row_notes(request, row);
    if (!notes)
        return;
    relay_wake(&voucher_relay);
    if (json_is_true(json_object_get(notes, "queued")))
        job_wake(&queue_job, QUEUE_GATHER_MS);
    if (json_is_object(json_object_get(notes, "item")))
        cache_put(json_object_get(notes, "item"));
}

static struct next reply_written(struct request *request, const struct row *row)
{
    changes_follow(request, row);
    return reply_row(request, row);
}

struct next sql_write(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_written);
}

/* Each call deals with one sale or auction, so that it holds one lock, and briefly. */
static struct next deadline_on_fired(struct request *request, const struct row *row)
{
    changes_follow(request, row);
    return row->problem == PROBLEM_not_found ? job_done(request) : job_again(request);
}

static struct next holds_run(struct request *request)
{
    return await_pg(request, "market.holds_lapse", NULL, deadline_on_fired);
}

struct job holds_job = { "holds", 200, holds_run };

static struct next auctions_run(struct request *request)
{
    return await_pg(request, "market.auctions_fire", NULL, deadline_on_fired);
}

struct job auctions_job = { "auctions", 100, auctions_run };

/* Sales take turns, or one with a long queue would hold up the others. */
static char last_drained[40];

static struct next queue_on_drained(struct request *request, const struct row *row)
{
    const char *sale = json_get_text(json_object_get(row_notes(request, row), "item"), "id");
    g_strlcpy(last_drained, sale ? sale : "", sizeof last_drained);
    return deadline_on_fired(request, row);
}

static struct next queue_run(struct request *request)
{
    return await_pg(request, "market.queue_drain", json_pack("{s:s}", "id", last_drained),
                    queue_on_drained);
}

struct job queue_job = { "queue", 250, queue_run };
