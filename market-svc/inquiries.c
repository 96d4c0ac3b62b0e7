/* Asks providers about pending payments, since any of their messages can be lost, and has them end
 * the pages whose time is up. */
#include "provider.h"
#include "routes.h"

enum { QUESTIONS_AT_ONCE = 32, QUESTIONS_IDLE_MS = 250 };

struct inquiry {
    enum provider_name provider;
    verdict_step then;
    void *state; /* the caller's */
};

static struct next inquiry_on_notice(struct request *request, const struct notice *notice)
{
    const struct inquiry *inquiry = request->state;
    request->state = inquiry->state;
    if (notice->kind == NOTICE_FORGED || notice->kind == NOTICE_IRRELEVANT)
        return inquiry->then(request, notice->kind == NOTICE_FORGED ? NULL : "pending");
    return await_settlement(request, inquiry->provider, notice, inquiry->then);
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

/* Claims one provider's payments in turn, and leaves each question to a request of its own. */
struct asker {
    struct job job; /* first, so that a run's owner is the asker */
    int under_way;
    char failure[200]; /* the cause, if a question has got no answer since the last rest */
};

static void question_finish(struct request *question, const struct reply *reply)
{
    struct asker *asker = question->owner;
    if (reply->problem)
        g_strlcpy(asker->failure, question->cause ?: problem_code(reply->problem),
                  sizeof asker->failure);
    if (asker->under_way-- == QUESTIONS_AT_ONCE)
        job_wake(&asker->job, 0);
}

static struct next question_end(struct request *question, const struct row *unused)
{
    return question->cause ? reply_problem(question, PROBLEM_provider_failed, NULL)
                           : reply_empty(question);
}

/* With or without an answer, the order's hold waits no longer. */
static struct next question_on_verdict(struct request *question, const char *verdict)
{
    const struct charge *charge = question->state;
    if (!charge->must_end)
        return question_end(question, NULL);
    return await_pg(question, "market.final_inquiry_record", json_pack("{s:s}", "id", charge->id),
                    question_end);
}

static void question_start(struct asker *asker, const struct row *payment)
{
    struct request *question = request_new();
    question->owner = asker;
    question->finish = question_finish;
    question->urgent = true;
    struct charge *charge = question->state = ARENA_NEW(&question->arena, struct charge, 1);
    *charge = payment_charge(row_json(question, payment), &question->arena);
    asker->under_way++;
    await_inquiry(question, charge, question_on_verdict);
}

/* The job counts as failing once for each time that it finds that a question went unanswered. */
static struct next asker_rest(struct request *request)
{
    struct asker *asker = request->owner;
    const char *cause = arena_printf(&request->arena, "%s", asker->failure);
    asker->failure[0] = 0;
    return *cause ? request_fail(request, PROBLEM_provider_failed, cause) : job_done(request);
}

static struct next asker_on_claimed(struct request *request, const struct row *row)
{
    if (row->problem)
        return asker_rest(request);
    question_start(request->owner, row);
    return job_again(request);
}

static struct next asker_run(struct request *request)
{
    const struct asker *asker = request->owner;
    if (asker->under_way >= QUESTIONS_AT_ONCE)
        return asker_rest(request);
    return await_pg(request, "market.inquiry_claim",
                    json_pack("{s:s}", "provider", asker->job.name), asker_on_claimed);
}

/* Each provider has a job of its own, so that one that hangs does not hold up another. */
void inquiries_start(void)
{
    static struct asker askers[PROVIDER_COUNT];
    for (int i = 0; i < PROVIDER_COUNT; i++) {
        if (!providers[i]->await_notice || !provider_is_set_up(providers[i]))
            continue;
        askers[i].job = (struct job){ provider_names[i], QUESTIONS_IDLE_MS, asker_run };
        job_start(&askers[i].job);
    }
}
