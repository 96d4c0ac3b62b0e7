/* Writes that fall due: holds lapse, auctions open and close, queued orders are decided, and
 * suspensions take effect. */
#include "routes.h"

/* Each call deals with one sale or auction, so that it holds one lock, and briefly. */
static struct next deadline_on_fired(struct request *request, const struct row *row)
{
    changes_follow(request, row);
    return row->problem == PROBLEM_not_found ? job_done(request) : job_again(request);
}

static struct next holds_run(struct request *request)
{
    return await_pg(request, "market.holds_expire", NULL, deadline_on_fired);
}

struct job holds_job = { "holds", 200, holds_run };

static struct next auctions_run(struct request *request)
{
    return await_pg(request, "market.auction_deadline_apply", NULL, deadline_on_fired);
}

struct job auctions_job = { "auctions", 100, auctions_run };

static struct next suspensions_run(struct request *request)
{
    return await_pg(request, "market.suspensions_enforce", NULL, deadline_on_fired);
}

struct job suspended_job = { "suspended_deals", 1000, suspensions_run };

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
    return await_pg(request, "market.order_queue_drain", json_pack("{s:s}", "id", last_drained),
                    queue_on_drained);
}

struct job queue_job = { "queue", 250, queue_run };
