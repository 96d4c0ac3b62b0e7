/* What the providers share: their settings, and the recording of their callbacks. */
#include "provider.h"

#include "base/formats/timestamp.h"
#include "base/log.h"
#include "routes.h"

const char *const provider_names[] = { "manual", "vnpay", "stripe", NULL };

static const struct provider manual_provider = { { ".", .page_s = PAGE_MAX_S } };

const struct provider *const providers[] = {
    [PROVIDER_MANUAL] = &manual_provider,
    [PROVIDER_VNPAY] = &vnpay_provider,
    [PROVIDER_STRIPE] = &stripe_provider,
};

struct payment_settings payment_settings;

#define OPTION(name, member, ...) \
    SETTING(name, payment_settings.member, __VA_ARGS__, .optional = true)

const struct setting provider_settings[] = {
    OPTION("payment-return-url", return_url,
           "Your page that payers come back to, with payment_id in its query."),
    OPTION("public-url", public_url, "This API's address as a browser sees it, for VNPay."),
    OPTION("vnpay-url", vnpay_url, "VNPay's payment page, as your contract gives it."),
    OPTION("vnpay-api-url", vnpay_api_url,
           "VNPay's transaction API, if your contract gives another than the usual one."),
    OPTION("vnpay-terminal", vnpay_terminal, "Your vnp_TmnCode."),
    OPTION("vnpay-secret", vnpay_secret, "Your vnp_HashSecret.", .min = 16),
    OPTION("stripe-key", stripe_key,
           "A Stripe key that may write Checkout sessions and read events."),
    OPTION("stripe-webhook-secret", stripe_webhook_secret,
           "The signing secret of your Stripe webhook.", .min = 16),
    SETTING("stripe-url", payment_settings.stripe_url, "Stripe's API.",
            .fallback = "https://api.stripe.com"),
    { 0 },
};

static void setting_demand(const char *name, const char *value, const char *provider)
{
    static char fault[64];
    g_snprintf(fault, sizeof fault, "is required with %s", provider);
    if (!value)
        settings_refuse(name, fault);
    if (g_str_has_suffix(name, "-url") &&
        !g_regex_match_simple("\\Ahttps?://[!-\"$-~]+\\z", value, 0, 0))
        settings_refuse(name, "must be an http:// or https:// address in ASCII, with no #");
}

void providers_check(void)
{
    const struct payment_settings *given = &payment_settings;
    if (given->vnpay_api_url)
        setting_demand("vnpay-api-url", given->vnpay_api_url, "VNPay");
    if (given->vnpay_url || given->vnpay_api_url || given->vnpay_terminal || given->vnpay_secret) {
        setting_demand("vnpay-url", given->vnpay_url, "VNPay");
        setting_demand("vnpay-terminal", given->vnpay_terminal, "VNPay");
        setting_demand("vnpay-secret", given->vnpay_secret, "VNPay");
        setting_demand("public-url", given->public_url, "VNPay");
        setting_demand("payment-return-url", given->return_url, "VNPay");
    }
    if (given->stripe_key || given->stripe_webhook_secret) {
        setting_demand("stripe-url", given->stripe_url, "Stripe");
        setting_demand("stripe-key", given->stripe_key, "Stripe");
        setting_demand("stripe-webhook-secret", given->stripe_webhook_secret, "Stripe");
        setting_demand("payment-return-url", given->return_url, "Stripe");
    }
}

bool provider_is_set_up(const struct provider *provider)
{
    return !provider->is_configured || provider->is_configured();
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
        .page_id = json_get_text(payment, "page_id"),
        .must_end = json_is_true(json_object_get(payment, "is_over")),
    };
    for (int i = 0; provider_names[i]; i++)
        if (strcmp(provider_names[i], json_get_text(payment, "provider")) == 0)
            charge.provider = i;
    timestamp_parse(json_get_text(payment, "created_at"), &charge.created_at_ms);
    timestamp_parse(json_get_text(payment, "expires_at"), &charge.expires_at_ms);
    return charge;
}

const char *payment_return_url(struct request *request, const char *payment_id)
{
    const char *page = payment_settings.return_url;
    g_autofree char *escaped = g_uri_escape_string(payment_id, NULL, false);
    return arena_printf(&request->arena, "%s%cpayment_id=%s", page, strchr(page, '?') ? '&' : '?',
                        escaped);
}

struct settling {
    const char *provider, *payment_id;
    verdict_step then;
    void *state; /* the caller's */
};

static struct next settlement_on_recorded(struct request *request, const struct row *row)
{
    static struct metric callbacks = { "flagfall_payment_callbacks_total", METRIC_COUNTER,
                                       "Genuine callbacks of payment providers, by verdict." };
    const struct settling *settling = request->state;
    const char *verdict = json_string_value(row_json(request, row));
    series_add(metric_series(&callbacks, "provider", settling->provider, "verdict", verdict), 1);
    log_info("payment_callback", "request_id", request->id, "provider", settling->provider,
             "payment_id", settling->payment_id, "verdict", verdict);
    changes_follow(request, row);
    request->state = settling->state;
    return settling->then(request, verdict);
}

/* Money has changed hands, so a stampede of buyers does not keep this waiting. */
struct next await_settlement(struct request *request, enum provider_name provider,
                             const struct notice *notice, verdict_step then)
{
    struct settling *settling = ARENA_NEW(&request->arena, struct settling, 1);
    *settling = (struct settling){ provider_names[provider], notice->id, then, request->state };
    request->state = settling;
    request->urgent = true;
    json_t *said = json_pack(
        "{s:s, s:s, s:b, s:b, s:b, s:s, s:I, s:s, s:s?}", "provider", settling->provider, "id",
        notice->id, "succeeded", notice->kind == NOTICE_SUCCEEDED, "under_review",
        notice->kind == NOTICE_UNDER_REVIEW, "is_dispute", notice->kind == NOTICE_DISPUTE_LOST,
        "reference", notice->reference, "amount", (json_int_t)notice->amount, "currency",
        notice->currency, "page_id", notice->page_id);
    return await_pg(request,
                    notice_returns_money(notice) ? "market.refund_notice_record" : "market.payment_notice_record",
                    said, settlement_on_recorded);
}
