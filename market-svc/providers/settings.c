/* Declares and checks the providers' settings. A provider is in use once any of its own is
 * given. */
#include "providers/settings.h"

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

static void setting_require(const char *name, const char *value, const char *provider)
{
    static char fault[64];
    g_snprintf(fault, sizeof fault, "is required with %s", provider);
    if (!value)
        settings_refuse(name, fault);
    if (g_str_has_suffix(name, "-url") &&
        !g_regex_match_simple("\\Ahttps?://[!-\"$-~]+\\z", value, 0, 0))
        settings_refuse(name, "must be an http:// or https:// address in ASCII, with no #");
}

void provider_settings_check(void)
{
    const struct payment_settings *given = &payment_settings;
    if (given->vnpay_api_url)
        setting_require("vnpay-api-url", given->vnpay_api_url, "VNPay");
    if (given->vnpay_url || given->vnpay_api_url || given->vnpay_terminal || given->vnpay_secret) {
        setting_require("vnpay-url", given->vnpay_url, "VNPay");
        setting_require("vnpay-terminal", given->vnpay_terminal, "VNPay");
        setting_require("vnpay-secret", given->vnpay_secret, "VNPay");
        setting_require("public-url", given->public_url, "VNPay");
        setting_require("payment-return-url", given->return_url, "VNPay");
    }
    if (given->stripe_key || given->stripe_webhook_secret) {
        setting_require("stripe-url", given->stripe_url, "Stripe");
        setting_require("stripe-key", given->stripe_key, "Stripe");
        setting_require("stripe-webhook-secret", given->stripe_webhook_secret, "Stripe");
        setting_require("payment-return-url", given->return_url, "Stripe");
    }
}

const char *payment_return_url(struct request *request, const char *payment_id)
{
    const char *page = payment_settings.return_url;
    g_autofree char *escaped = g_uri_escape_string(payment_id, NULL, false);
    return arena_printf(&request->arena, "%s%cpayment_id=%s", page, strchr(page, '?') ? '&' : '?',
                        escaped);
}
