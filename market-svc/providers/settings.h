/* The operator's settings for the payment providers. */
#pragma once

#include "base/settings.h"
#include "io/request.h"

extern struct payment_settings {
    const char *public_url, *return_url;
    const char *vnpay_url, *vnpay_api_url, *vnpay_terminal, *vnpay_secret;
    const char *stripe_url, *stripe_key, *stripe_webhook_secret;
} payment_settings;

extern const struct setting provider_settings[];

/* Refuses to start the daemon if a provider is only half set up. */
void provider_settings_check(void);

/* The operator's page that the payer's browser returns to. The text lasts as long as the
 * request. */
const char *payment_return_url(struct request *request, const char *payment_id);
