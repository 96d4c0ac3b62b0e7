/* Creates, reads and expires Checkout sessions, and receives Stripe's webhook. A session is the
 * page on which a payer pays. */
#include "providers/stripe.h"

#include "api/domain/market_limits.h"
#include "base/clock.h"
#include "core/stripe_protocol.h"
#include "providers/notices.h"
#include "providers/settings.h"

struct call {
    struct request *request;
    const struct charge *charge;
    page_step on_page;
    notice_step on_notice;
};

static bool stripe_is_configured(void)
{
    return payment_settings.stripe_key != NULL;
}

void stripe_call(const char *path, const char *form,
                 void (*done)(const struct fetch_result *, void *), void *context)
{
    /* The version is pinned, or the replies would change with the account's default. */
    static const char *const headers[] = { "Stripe-Version: " STRIPE_VERSION, NULL };
    g_autofree char *url = g_strconcat(payment_settings.stripe_url, "/v1/", path, NULL);
    /* Stripe replays even a 500 for a repeated idempotency key, so each call gets a new key. A
     * duplicate session does no harm, since nobody is given its address. */
    g_autofree char *key = form ? g_uuid_string_random() : NULL;
    fetch_start(&(struct fetch){ form ? "POST" : "GET", url, .token = payment_settings.stripe_key,
                                 .idempotency_key = key, .timeout_ms = PROVIDER_TIMEOUT_MS,
                                 .text = form, .headers = headers, .is_distant = true },
                done, context);
}

/* Calls checkout/sessions, followed by the `id` and the `action` unless they are NULL. */
static void sessions_call(const char *id, const char *action, const char *form,
                          void (*done)(const struct fetch_result *, void *), void *context)
{
    g_autofree char *path = g_strjoin("/", "checkout/sessions", id, action, NULL);
    stripe_call(path, form, done, context);
}

const char *stripe_failure_cause(const struct fetch_result *fetched, struct arena *arena)
{
    const json_t *error = json_object_get(fetched->body, "error");
    const char *code = json_get_text(error, "code") ?: json_get_text(error, "param");
    return fetched->fault ?: arena_printf(arena, "Stripe answered %d: %s", fetched->status,
                                          code ?: json_get_text(error, "type") ?: "?");
}

static void session_on_created(const struct fetch_result *fetched, void *context)
{
    const struct call *call = context;
    struct arena *arena = &call->request->arena;
    const json_t *session = json_keep(arena, json_incref(fetched->body));
    struct payment_page page = { json_get_text(session, "url"), json_get_text(session, "id") };
    if (fetched->status == 400 && stripe_refuses_charge(session))
        page =
            (struct payment_page){ .refusal = arena_printf(arena, "does not take this payment (%s)",
                                                           stripe_failure_cause(fetched, arena)) };
    if (page.refusal || (fetched->status == 200 && page.url && page.id))
        call->on_page(call->request, &page);
    else
        request_fail(call->request, PROBLEM_provider_failed, stripe_failure_cause(fetched, arena));
}

static struct next stripe_await_page(struct request *request, const struct charge *charge,
                                     page_step then)
{
    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request, charge, .on_page = then };
    g_autofree char *form =
        stripe_session_form(charge, payment_return_url(request, charge->id), clock_wall_ms());
    sessions_call(NULL, NULL, form, session_on_created, call);
    return request_wait(request);
}

static void session_on_read(const struct fetch_result *fetched, void *context)
{
    const struct call *call = context;
    struct arena *arena = &call->request->arena;
    struct notice notice = { NOTICE_FORGED };
    if (fetched->status == 200)
        notice = stripe_read_session(json_keep(arena, json_incref(fetched->body)), arena);
    else
        call->request->cause = stripe_failure_cause(fetched, arena);
    call->on_notice(call->request, &notice);
}

/* Stripe refuses to expire a session that is no longer open. It may have been paid, so it is
 * then read. */
static void session_on_expired(const struct fetch_result *fetched, void *context)
{
    const struct call *call = context;
    if (fetched->status / 100 == 4)
        sessions_call(call->charge->page_id, NULL, NULL, session_on_read, context);
    else
        session_on_read(fetched, context);
}

static struct next stripe_await_notice(struct request *request, const struct charge *charge,
                                       notice_step then)
{
    if (!charge->page_id) {
        struct notice failure = charge_failure_notice(charge);
        return then(request, charge->must_end ? &failure : &(struct notice){ NOTICE_IRRELEVANT });
    }
    struct call *call = ARENA_NEW(&request->arena, struct call, 1);
    *call = (struct call){ request, charge, .on_notice = then };
    if (charge->must_end)
        sessions_call(charge->page_id, "expire", "", session_on_expired, call);
    else
        sessions_call(charge->page_id, NULL, NULL, session_on_read, call);
    return request_wait(request);
}

/* A failure needs no handling: nobody has the session's address, and it expires by itself. */
static void session_on_discarded(const struct fetch_result *fetched, void *unused)
{
}

static void stripe_page_discard(const char *id)
{
    sessions_call(id, "expire", "", session_on_discarded, NULL);
}

/* Both lists are Stripe's own departures from ISO 4217. It counts ISK, MGA and UGX in another
 * unit, so they are refused, and it takes its currencies of three decimals only in tens. */
const struct provider stripe_provider = {
    { .currencies = "^(?!ISK|MGA|UGX)",
      .currencies_in_tens = "^(BHD|JOD|KWD|OMR|TND)$",
      .amount_min = 1,
      .page_s = PAYMENT_ATTEMPT_MAX_S },
    stripe_is_configured,
    stripe_await_page,
    stripe_await_notice,
    stripe_page_discard,
};

/* Whatever the verdict, the notice has been recorded, so Stripe need not send it again. */
static struct next webhook_on_recorded(struct request *request, const char *verdict)
{
    return reply_empty(request);
}

struct next stripe_webhook(struct request *request, const void *input)
{
    struct notice notice = { NOTICE_FORGED };
    if (stripe_is_configured())
        notice = stripe_read_webhook(payment_settings.stripe_webhook_secret,
                                     http_header(&request->http, HEADER_STRIPE_SIGNATURE),
                                     request->http.body, clock_wall_ms(), &request->arena);
    if (notice.kind == NOTICE_FORGED)
        return reply_problem(request, PROBLEM_bad_signature, NULL);
    if (notice.kind == NOTICE_IRRELEVANT)
        return reply_empty(request);
    return await_notice_record(request, PROVIDER_STRIPE, &notice, webhook_on_recorded);
}
