/* The two things that pass between market-svc and any payment provider: a charge, which asks for
 * money, and a notice, which says what became of it. */
#pragma once

#include "api/json.h"

enum provider_name { PROVIDER_MANUAL, PROVIDER_VNPAY, PROVIDER_STRIPE, PROVIDER_COUNT };

/* An attempt to pay. The amount is in the currency's ISO 4217 minor unit. */
struct charge {
    const char *id, *currency;
    /* Only ASCII letters, digits and spaces, which every provider signs in the same way. */
    const char *description;
    int64_t amount;
    int64_t created_at_ms, expires_at_ms;
    enum provider_name provider;
    const char *page_id; /* the provider's name for its page, if it has one */
    bool must_end;       /* whether that page must take no more money */
};

enum notice_kind {
    NOTICE_FORGED,     /* it is not signed by the provider, or cannot be read */
    NOTICE_IRRELEVANT, /* genuine, but it says nothing of how a payment ended */
    NOTICE_FAILED,
    NOTICE_SUCCEEDED,
    NOTICE_UNDER_REVIEW, /* the money was taken, and the provider holds it as suspect */
    NOTICE_REFUNDED,     /* refunds of the referenced money now total `amount` */
    NOTICE_DISPUTE_LOST, /* a lost dispute has taken back `amount` besides */
};

/* A provider's callback, or its answer to an inquiry. The texts are UTF-8, and last as long as
 * the arena that the notice was read with. */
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

static inline struct notice charge_failure_notice(const struct charge *charge)
{
    return (struct notice){ NOTICE_FAILED, charge->id, charge->currency, "", charge->amount };
}
