/* What every payment provider is asked, and what its callbacks come to. */
#pragma once

#include "api/json.h"

enum provider_name { PROVIDER_MANUAL, PROVIDER_VNPAY, PROVIDER_STRIPE, PROVIDER_COUNT };

/* An attempt to pay. The amount is in the currency's ISO 4217 minor unit. */
struct charge {
    const char *id, *currency;
    const char
        *description; /* ASCII letters, digits and spaces, which every provider signs alike */
    int64_t amount;
    int64_t created_at_ms, expires_at_ms;
    enum provider_name provider;
    const char *page_id; /* the provider's name for its page, if it has one */
    bool must_end;       /* that page is to take no more money */
};

enum notice_kind {
    NOTICE_FORGED,
    NOTICE_IRRELEVANT, /* genuine, but it says nothing of how a payment ended */
    NOTICE_FAILED,
    NOTICE_SUCCEEDED,
    NOTICE_UNDER_REVIEW, /* the money was taken, and the provider holds it as suspect */
    NOTICE_REFUNDED,     /* `amount` of the money with this reference has gone back, in all */
    NOTICE_DISPUTE_LOST, /* `amount` of it has gone back besides */
};

/* Its texts are UTF-8, and last as long as the arena that it was read with. */
struct notice {
    enum notice_kind kind;
    const char *id, *currency;
    const char *reference; /* the provider's own name for the money */
    int64_t amount;
    const char *page_id;
};

static inline bool notice_returns_money(const struct notice *notice)
{
    return notice->kind == NOTICE_REFUNDED || notice->kind == NOTICE_DISPUTE_LOST;
}

static inline struct notice charge_failure(const struct charge *charge)
{
    return (struct notice){ NOTICE_FAILED, charge->id, charge->currency, "", charge->amount };
}
