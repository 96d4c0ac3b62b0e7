/* What the providers share: their settings, and the recording of their callbacks. */
#include "provider.h"

#include "base/log.h"
#include "routes.h"

const char *const provider_names[] = { "manual", "vnpay", "stripe", NULL };

struct payment_settings payment_settings;

#define OPTION(name, member, ...) \
    SETTING(name, payment_settings.member, __VA_ARGS__, .optional = true)

const struct setting provider_settings[] = {
    OPTION("payment-return-url", return_url,
           "Your page that payers come back to, with payment_id in its query."),
    OPTION("public-url", public_url, "This API's address as a browser sees it, for VNPay."),
    OPTION("vnpay-url", vnpay_url, "VNPay's payment page, as your contract gives it."),
    OPTION("vnpay-api-url", vnpay_api_url,
           "VNPay's transaction API, to find payments whose IPN never came."),
    OPTION("vnpay-terminal", vnpay_terminal, "Your vnp_TmnCode."),
    OPTION("vnpay-secret", vnpay_secret, "Your vnp_HashSecret.", .min = 16),
    OPTION("stripe-key", stripe_key, "A Stripe key that may create Checkout sessions."),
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
    return settling->then(request, verdict);
}

/* Money has changed hands, so a stampede of buyers does not keep this waiting. */
struct next await_settlement(struct request *request, enum provider_name provider,
                             const struct notice *notice, verdict_step then)
{
    struct settling *settling = request->state = ARENA_NEW(&request->arena, struct settling, 1);
    *settling = (struct settling){ provider_names[provider], notice->id, then };
    request->urgent = true;
    return await_pg(request, "market.payment_settle",
                    json_pack("{s:s, s:s, s:b, s:s, s:I, s:s}", "provider", settling->provider,
                              "id", notice->id, "succeeded", notice->kind == NOTICE_SUCCEEDED,
                              "reference", notice->reference, "amount", (json_int_t)notice->amount,
                              "currency", notice->currency),
                    settlement_on_recorded);
}
