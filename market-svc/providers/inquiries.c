/* Makes one inquiry, and runs the jobs that make those that are due.
 * sql/functions/market/providers/inquiries.sql has their schedule. */
#include "providers/inquiries.h"

#include "io/postgres/postgres.h"
#include "io/process/job.h"
#include "providers/registry.h"

enum { POLLS_AT_ONCE = 32, POLL_IDLE_MS = 250 };

struct inquiry {
    enum provider_name provider;
    verdict_step then;
    void *state; /* the caller's own request state */
};

static struct next inquiry_on_notice(struct request *request, const struct notice *notice)
{
    const struct inquiry *inquiry = request->state;
    request->state = inquiry->state;
    if (notice->kind == NOTICE_FORGED || notice->kind == NOTICE_IRRELEVANT)
        return inquiry->then(request, notice->kind == NOTICE_FORGED ? NULL : "pending");
    return await_notice_record(request, inquiry->provider, notice, inquiry->then);
}

struct next await_inquiry(struct request *request, const struct charge *charge, verdict_step then)
{
    const struct provider *provider = providers[charge->provider];
    if (!provider_is_set_up(provider))
        return then(request, "pending");
    struct inquiry *inquiry = ARENA_NEW(&request->arena, struct inquiry, 1);
    *inquiry = (struct inquiry){ charge->provider, then, request->state };
    request->state = inquiry;
    return provider->await_notice(request, charge, inquiry_on_notice);
}

/* The job of one provider. It claims the due payments one by one, and starts a poll for each: a
 * background request of its own that makes the inquiry. */
struct poller {
    struct job job; /* must be first, so that a run's `owner` is also its poller */
    int under_way;
    char failure[200]; /* why a poll has failed, if one has since the last run ended */
};

static void poll_finish(struct request *poll, const struct reply *reply)
{
    struct poller *poller = poll->owner;
    if (reply->problem)
        g_strlcpy(poller->failure, poll->cause ?: problem_code(reply->problem),
                  sizeof poller->failure);
    if (poller->under_way-- == POLLS_AT_ONCE)
        job_wake(&poller->job, 0);
}

static struct next poll_end(struct request *poll, const struct row *unused)
{
    return poll->cause ? reply_problem(poll, PROBLEM_provider_failed, NULL) : reply_empty(poll);
}

/* Once an expired page has been asked about, with or without an answer, its order's hold waits
 * no longer. */
static struct next poll_on_verdict(struct request *poll, const char *verdict)
{
    const struct charge *charge = poll->state;
    if (!charge->must_end)
        return poll_end(poll, NULL);
    return await_pg(poll, "market.final_inquiry_record", json_pack("{s:s}", "id", charge->id),
                    poll_end);
}

static void poll_start(struct poller *poller, const struct row *payment)
{
    struct request *poll = request_new();
    poll->owner = poller;
    poll->finish = poll_finish;
    poll->urgent = true;
    struct charge *charge = poll->state = ARENA_NEW(&poll->arena, struct charge, 1);
    *charge = payment_charge(row_json(poll, payment), &poll->arena);
    poller->under_way++;
    await_inquiry(poll, charge, poll_on_verdict);
}

/* Ends a run, as a failure if any poll has gone unanswered since the last one ended. That is how
 * an unreachable provider shows among the failing jobs. */
static struct next poller_end_run(struct request *request)
{
    struct poller *poller = request->owner;
    const char *cause = arena_printf(&request->arena, "%s", poller->failure);
    poller->failure[0] = 0;
    return *cause ? request_fail(request, PROBLEM_provider_failed, cause) : job_done(request);
}

static struct next poller_on_claimed(struct request *request, const struct row *row)
{
    if (row->problem)
        return poller_end_run(request);
    poll_start(request->owner, row);
    return job_again(request);
}

static struct next poller_run(struct request *request)
{
    const struct poller *poller = request->owner;
    if (poller->under_way >= POLLS_AT_ONCE)
        return poller_end_run(request);
    return await_pg(request, "market.inquiry_claim",
                    json_pack("{s:s}", "provider", poller->job.name), poller_on_claimed);
}

/* Each provider has a job of its own, so that one that hangs does not hold up another. */
void inquiries_start(void)
{
    static struct poller pollers[PROVIDER_COUNT];
    for (int i = 0; i < PROVIDER_COUNT; i++) {
        if (!providers[i]->await_notice || !provider_is_set_up(providers[i]))
            continue;
        pollers[i].job = (struct job){ provider_names[i], POLL_IDLE_MS, poller_run };
        job_start(&pollers[i].job);
    }
}
