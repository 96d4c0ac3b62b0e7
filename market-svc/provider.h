/* The one interface to the ways of paying. */
#pragma once

#include "base/settings.h"
#include "core/notice.h"
#include "io/request.h"

enum { PROVIDER_TIMEOUT_MS = 10 * 1000 };

typedef struct next (*page_step)(struct request *request, const char *url);

struct provider {
    const char *currencies; /* a regular expression for those that it takes */
    bool (*is_configured)(void);
    /* Finds the address of the page on which to pay. Leaves the request's state alone. */
    struct next (*await_page)(struct request *request, const struct charge *charge, page_step then);
    int64_t amount_max; /* 0 if the provider is left to refuse */
};

extern const char *const provider_names[];
enum provider_name { PROVIDER_MANUAL, PROVIDER_VNPAY, PROVIDER_STRIPE };
extern const struct provider vnpay_provider, stripe_provider;

extern struct payment_settings {
    const char *public_url, *return_url;
    const char *vnpay_url, *vnpay_api_url, *vnpay_terminal, *vnpay_secret;
    const char *stripe_url, *stripe_key, *stripe_webhook_secret;
} payment_settings;

extern const struct setting provider_settings[];

/* Stops the start if a provider is only half set up. */
void providers_check(void);

/* Of a payment as the API shows it. */
struct charge payment_charge(const json_t *payment, struct arena *arena);

/* Where the payer's browser goes afterwards. It lasts as long as the request. */
const char *payment_return_url(struct request *request, const char *payment_id);

/* The verdict is paid, failed, unclaimed, repeated, wrong_amount or unknown. */
typedef struct next (*verdict_step)(struct request *request, const char *verdict);

/* Records a notice of success or failure. Uses the request's state. */
struct next await_settlement(struct request *request, enum provider_name provider,
                             const struct notice *notice, verdict_step then);
