/* Starts a payment in four steps: find what is owed, end any page that is open with another
 * provider, record the attempt, and get its page from the provider. The attempt is recorded
 * before the provider is called, so a retry takes up one that has no page yet. */
#include "payments/attempts.h"

#include "base/clock.h"
#include "fields.h"
#include "io/http/auth.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "providers/inquiries.h"
#include "providers/registry.h"
#include "writes/outbox.h"

struct payment_input {
    const char *order_id, *trip_id;
    int provider;
};

static const struct field payment_fields[] = {
    FIELD(struct payment_input, order_id, .optional = true, .min = 1, .max = ID_MAX),
    FIELD(struct payment_input, trip_id, .optional = true, .min = 1, .max = ID_MAX),
    FIELD(struct payment_input, provider, .optional = true, .choices = provider_names),
};
const struct schema payment_schema = SCHEMA(struct payment_input, payment_fields);

struct attempt {
    json_t *command;
    struct charge charge; /* that of any conflicting attempt at first, and then this one's own */
    struct payment_page page;
};

static const struct provider *request_provider(const struct request *request)
{
    return providers[((const struct payment_input *)request->input)->provider];
}

/* Two simultaneous requests may each have made a page. SQL keeps the first, and the other is
 * discarded here. */
static struct next payment_on_page_stored(struct request *request, const struct row *row)
{
    const struct payment_page *page = &((const struct attempt *)request->state)->page;
    if (page->id && g_strcmp0(json_get_text(row_json(request, row), "url"), page->url) != 0)
        request_provider(request)->page_discard(page->id);
    return reply_row(request, row);
}

static struct next payment_on_refused(struct request *request, const char *verdict)
{
    return reply_fault(request, "provider", ((const struct attempt *)request->state)->page.refusal);
}

static struct next payment_on_page(struct request *request, const struct payment_page *page)
{
    struct attempt *attempt = request->state;
    attempt->page = *page;
    if (page->refusal) {
        struct notice failure = charge_failure_notice(&attempt->charge);
        return await_notice_record(request, attempt->charge.provider, &failure, payment_on_refused);
    }
    json_t *command = command_of(request);
    json_object_update_new(command, json_pack("{s:s, s:s, s:s*}", "id", attempt->charge.id, "url",
                                              page->url, "page_id", page->id));
    return await_pg(request, "market.payment_page_store", command, payment_on_page_stored);
}

static struct next payment_on_begun(struct request *request, const struct row *row);

static struct next payment_on_conflict_checked(struct request *request, const char *verdict)
{
    const struct attempt *attempt = request->state;
    json_object_set_new(attempt->command, "has_asked", json_true());
    return await_pg(request, "market.payment_begin", json_incref(attempt->command),
                    payment_on_begun);
}

static struct next payment_on_begun(struct request *request, const struct row *row)
{
    const json_t *payment = row_json(request, row);
    struct attempt *attempt = request->state;
    if (row->problem)
        return reply_row(request, row);
    attempt->charge = payment_charge(payment, &request->arena);
    /* A 202 names an attempt with another provider, whose page must be ended first. */
    if (row->status == 202) {
        attempt->charge.must_end = true;
        return await_inquiry(request, &attempt->charge, payment_on_conflict_checked);
    }
    if (!request_provider(request)->await_page || json_get_text(payment, "url"))
        return reply_row(request, row);
    if (attempt->charge.expires_at_ms <= clock_wall_ms())
        return reply_problem(request, PROBLEM_nothing_due,
                             "The time for this attempt has run out.");
    return request_provider(request)->await_page(request, &attempt->charge, payment_on_page);
}

static json_t *terms_json(const struct provider_terms *terms)
{
    return json_pack("{s:s, s:s*, s:I, s:I, s:i}", "currencies", terms->currencies,
                     "currencies_in_tens", terms->currencies_in_tens, "amount_min",
                     (json_int_t)terms->amount_min, "amount_max", (json_int_t)terms->amount_max,
                     "page_s", terms->page_s);
}

static struct next payment_begin(struct request *request, int status, json_t *due)
{
    struct attempt *attempt = request->state = ARENA_NEW(&request->arena, struct attempt, 1);
    *attempt = (struct attempt){ json_keep(&request->arena, command_of(request)) };
    json_object_update(attempt->command, due);
    json_object_set_new(attempt->command, "terms", terms_json(&request_provider(request)->terms));
    return await_pg(request, "market.payment_begin", json_incref(attempt->command),
                    payment_on_begun);
}

struct next payment_create(struct request *request, const void *input)
{
    const struct payment_input *payment = input;
    const struct provider *provider = request_provider(request);
    /* A suspended rider may pay for a trip that they have taken, but may buy nothing more. */
    if (auth_has_suspended(&request->caller) &&
        (payment->order_id || request->caller.role != ROLE_RIDER))
        return reply_problem(request, PROBLEM_suspended, NULL);
    if (!payment->order_id == !payment->trip_id)
        return reply_fault(request, "order_id", "or else trip_id is required");
    if (provider->await_page && request->caller.role == ROLE_DRIVER)
        return reply_fault(request, "provider", "must be manual for a driver");
    if (!provider_is_set_up(provider))
        return reply_fault(request, "provider", "is not set up on this server");
    if (payment->order_id)
        return payment_begin(request, 0, NULL);

    json_auto_t *command = command_of(request);
    request->on_failure = reply_unchanged;
    return await_peer(request, trip_svc, "/internal/dues",
                      json_pack("{s:O, s:s}", "caller", json_object_get(command, "caller"),
                                "trip_id", payment->trip_id),
                      payment_begin);
}
