/* The one interface to the ways of paying. */
#pragma once

#include "base/settings.h"
#include "core/notice.h"
#include "io/request.h"

enum { PROVIDER_TIMEOUT_MS = 10 * 1000, PAGE_MAX_S = 3600 };

/* What a provider takes. The currencies are regular expressions. */
struct terms {
    const char *currencies;
    const char *currencies_in_tens; /* whose amounts must end in 0, and so are rounded down */
    int64_t amount_min, amount_max; /* the latter is 0 if the provider is left to refuse */
    int page_s;                     /* how long an attempt lasts at most */
};

/* Where to pay, or else why the provider will never take this charge. Its texts last as long as the
 * request. */
struct payment_page {
    const char *url;
    const char *id; /* of a page that can be ended */
    const char *refusal;
};

typedef struct next (*page_step)(struct request *request, const struct payment_page *page);
typedef struct next (*notice_step)(struct request *request, const struct notice *notice);

/* Its functions leave the request's state alone. */
struct provider {
    struct terms terms;
    bool (*is_configured)(void);
    struct next (*await_page)(struct request *request, const struct charge *charge, page_step then);
    /* Asks how a charge stands, and ends its page if it must and can. Without an answer that can be
     * believed, the notice is forged and the request has the cause. */
    struct next (*await_notice)(struct request *request, const struct charge *charge,
                                notice_step then);
    /* Ends a page that nobody was given, without waiting. */
    void (*page_drop)(const char *id);
};

extern const char *const provider_names[];
extern const struct provider *const providers[];
extern const struct provider vnpay_provider, stripe_provider;

extern struct payment_settings {
    const char *public_url, *return_url;
    const char *vnpay_url, *vnpay_api_url, *vnpay_terminal, *vnpay_secret;
    const char *stripe_url, *stripe_key, *stripe_webhook_secret;
} payment_settings;

extern const struct setting provider_settings[];

/* Stops the start if a provider is only half set up. */
void providers_check(void);

bool provider_is_set_up(const struct provider *provider);

/* Of a payment as SQL shows it. */
struct charge payment_charge(const json_t *payment, struct arena *arena);

/* Where the payer's browser goes afterwards. It lasts as long as the request. */
const char *payment_return_url(struct request *request, const char *payment_id);

/* The verdict is paid, failed, unclaimed, under_review, refunded, repeated, wrong_amount or
 * unknown. */
typedef struct next (*verdict_step)(struct request *request, const char *verdict);

/* Records a notice that is neither forged nor irrelevant. */
struct next await_settlement(struct request *request, enum provider_name provider,
                             const struct notice *notice, verdict_step then);

/* Asks a charge's provider about it, and records the answer. The verdict may also be pending, or
 * NULL if there was no answer. */
struct next await_inquiry(struct request *request, const struct charge *charge, verdict_step then);

void inquiries_start(void);
