/* Asks providers about pending payments, since any of their messages can be lost, and has them end
 * the pages whose time is up. */
#include "provider.h"
#include "routes.h"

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

static struct next turn_on_verdict(struct request *request, const char *verdict)
{
    return verdict ? job_again(request)
                   : request_fail(request, PROBLEM_provider_failed, request->cause);
}

static struct next turn_on_claimed(struct request *request, const struct row *row)
{
    if (row->problem)
        return job_done(request);
    struct charge *charge = ARENA_NEW(&request->arena, struct charge, 1);
    *charge = payment_charge(row_json(request, row), &request->arena);
    return await_inquiry(request, charge, turn_on_verdict);
}

static struct next turn_run(struct request *request)
{
    const struct job *job = request->owner;
    return await_pg(request, "market.payment_inquire", json_pack("{s:s}", "provider", job->name),
                    turn_on_claimed);
}

/* Each provider has a job of its own, so that one that hangs does not hold up another. */
void inquiries_start(void)
{
    static struct job jobs[PROVIDER_COUNT];
    for (int i = 0; i < PROVIDER_COUNT; i++) {
        if (!providers[i]->await_notice || !provider_is_set_up(providers[i]))
            continue;
        jobs[i] = (struct job){ provider_names[i], 500, turn_run };
        job_start(&jobs[i]);
    }
}
