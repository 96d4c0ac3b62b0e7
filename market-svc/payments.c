/* Starts a payment: finds what is owed, records the attempt, and then gets the provider's page.
 * A retry under the same key takes up an attempt that has no page yet. */
#include "base/clock.h"
#include "base/timestamp.h"
#include "inputs.h"
#include "provider.h"
#include "routes.h"

static const struct provider manual_provider = { "." };

static const struct provider *const providers[] = {
    [PROVIDER_MANUAL] = &manual_provider,
    [PROVIDER_VNPAY] = &vnpay_provider,
    [PROVIDER_STRIPE] = &stripe_provider,
};

static const struct provider *request_provider(const struct request *request)
{
    return providers[((const struct payment_input *)request->input)->provider];
}

static bool provider_is_set_up(const struct provider *provider)
{
    return !provider->is_configured || provider->is_configured();
}

struct next providers_get(struct request *request, const void *input)
{
    json_t *names = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        if (provider_is_set_up(providers[i]))
            json_array_append_new(names, json_string(provider_names[i]));
    return reply_json(request, 200, json_pack("{s:o}", "providers", names));
}

static struct next payment_on_page(struct request *request, const char *url)
{
    json_t *command = command_of(request);
    json_object_update_new(
        command,
        json_pack("{s:s, s:s}", "id", ((const struct charge *)request->state)->id, "url", url));
    return await_pg(request, "market.payment_link", command, reply_row);
}

struct charge payment_charge(const json_t *payment, struct arena *arena)
{
    const char *order = json_get_text(payment, "order_id");
    struct charge charge = {
        json_get_text(payment, "id"),
        json_get_text(payment, "currency"),
        arena_printf(arena, "%s %s", order ? "Order" : "Trip",
                     strrchr(order ? order : json_get_text(payment, "trip_id"), '-') + 1),
        json_get_integer(payment, "amount"),
    };
    timestamp_parse(json_get_text(payment, "created_at"), &charge.created_at_ms);
    timestamp_parse(json_get_text(payment, "expires_at"), &charge.expires_at_ms);
    return charge;
}

static struct next payment_on_begun(struct request *request, const struct row *row)
{
    const json_t *payment = row_json(request, row);
    if (row->problem || !request_provider(request)->await_page || json_get_text(payment, "url"))
        return reply_row(request, row);
    struct charge *charge = request->state = ARENA_NEW(&request->arena, struct charge, 1);
    *charge = payment_charge(payment, &request->arena);
    if (charge->expires_at_ms <= clock_wall_ms())
        return reply_problem(request, PROBLEM_nothing_due,
                             "The time for this attempt has run out.");
    return request_provider(request)->await_page(request, charge, payment_on_page);
}

static struct next payment_begin(struct request *request, int status, json_t *due)
{
    json_t *command = command_of(request);
    json_object_update(command, due);
    json_object_set_new(command, "currencies", json_string(request_provider(request)->currencies));
    json_object_set_new(command, "amount_max", json_integer(request_provider(request)->amount_max));
    return await_pg(request, "market.payment_begin", command, payment_on_begun);
}

struct next payment_create(struct request *request, const void *input)
{
    const struct payment_input *payment = input;
    const struct provider *provider = request_provider(request);
    /* A suspended rider may pay for a trip that they have had, but may buy nothing more. */
    if (gate_has_suspended(&request->caller) &&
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
