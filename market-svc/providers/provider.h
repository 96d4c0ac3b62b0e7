/* The interface that every payment provider implements. */
#pragma once

#include "core/notice.h"
#include "io/request.h"

enum { PROVIDER_TIMEOUT_MS = 10 * 1000 };

/* The payments that a provider accepts. Both sets of currencies are regular expressions, which
 * SQL matches. */
struct provider_terms {
    const char *currencies;
    const char *currencies_in_tens; /* amounts must end in 0, and are rounded down */
    int64_t amount_min, amount_max; /* a maximum of 0 leaves it to the provider */
    int page_s;                     /* how long an attempt lasts at most */
};

/* The provider's page for a charge, or else the reason why it will never take that charge. The
 * texts last as long as the request. */
struct payment_page {
    const char *url;
    const char *id; /* set if the provider can end the page early */
    const char *refusal;
};

typedef struct next (*page_step)(struct request *request, const struct payment_page *page);
typedef struct next (*notice_step)(struct request *request, const struct notice *notice);

/* A provider that takes no money online has only terms. None of the functions touches
 * `request->state`, which stays the caller's. */
struct provider {
    struct provider_terms terms;
    bool (*is_configured)(void);
    /* Gets the page on which the payer can pay a charge. */
    struct next (*await_page)(struct request *request, const struct charge *charge, page_step then);
    /* Asks how a charge stands, after ending its page if `must_end` says so and the provider
     * can. If no trustworthy answer comes, the notice is NOTICE_FORGED and `request->cause` says
     * why. */
    struct next (*await_notice)(struct request *request, const struct charge *charge,
                                notice_step then);
    /* Ends a page whose address nobody was given, without waiting for the result. */
    void (*page_discard)(const char *id);
};

/* The providers' names in the API, in the order of enum provider_name, and then NULL. */
extern const char *const provider_names[];

bool provider_is_set_up(const struct provider *provider);

/* Reads a charge from a payment's JSON, as SQL returns it. The charge borrows its texts. */
struct charge payment_charge(const json_t *payment, struct arena *arena);
