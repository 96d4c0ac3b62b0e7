/* Payment through Stripe Checkout. */
#include "base/clock.h"
#include "core/stripe_wire.h"
#include "io/fetch.h"
#include "provider.h"
#include "routes.h"

struct call {
    struct request *request;
    page_step then;
};

static bool stripe_is_configured(void)
{
    return payment_settings.stripe_key != NULL;
}

/* Only an error's code is logged: Stripe's message may quote part of the key. */
static void session_on_fetched(const struct fetched *fetched, void *context)
{
    const struct call *call = context;
    const char *url = json_get_text(fetched->body, "url");
    if (fetched->status == 200 && url) {
        call->then(call->request, url);
        return;
    }
    const json_t *error = json_object_get(fetched->body, "error");
    request_fail(call->request, PROBLEM_provider_failed,
                 fetched->fault
                     ?: arena_printf(&call->request->arena, "Stripe answered %d: %s",
                                     fetched->status, json_get_text(error, "code") ?: json_get_text(error, "type") ?: "?"));
}

static struct next stripe_await_page(struct request *request, const struct charge *charge,
                                     page_step then)
{
    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request, then };
    g_autofree char *url = g_strconcat(payment_settings.stripe_url, "/v1/checkout/sessions", NULL);
    g_autofree char *form =
        stripe_session_form(charge, payment_return_url(request, charge->id), clock_wall_ms());
    /* Stripe repeats even a 500 under its key, so each call has its own. A session whose address
     * never reached us cannot be paid. */
    g_autofree char *key = g_uuid_string_random();
    fetch_start(&(struct fetch){ "POST", url, .token = payment_settings.stripe_key,
                                 .idempotency_key = key, .timeout_ms = PROVIDER_TIMEOUT_MS,
                                 .text = form, .is_distant = true },
                session_on_fetched, call);
    return request_wait(request);
}

/* Stripe counts these three in another unit than ISO 4217 does. */
const struct provider stripe_provider = { "^(?!ISK|MGA|UGX)", stripe_is_configured,
                                          stripe_await_page };

/* Whatever the verdict, it is recorded, and Stripe need not call again. */
static struct next webhook_on_settled(struct request *request, const char *verdict)
{
    return reply_empty(request);
}

struct next stripe_webhook(struct request *request, const void *input)
{
    struct notice notice = { NOTICE_FORGED };
    if (stripe_is_configured())
        notice = stripe_read(payment_settings.stripe_webhook_secret,
                             http_header(&request->http, HEADER_STRIPE_SIGNATURE),
                             request->http.body, clock_wall_ms(), &request->arena);
    if (notice.kind == NOTICE_FORGED)
        return reply_problem(request, PROBLEM_bad_signature, NULL);
    if (notice.kind == NOTICE_IRRELEVANT)
        return reply_empty(request);
    return await_settlement(request, PROVIDER_STRIPE, &notice, webhook_on_settled);
}
