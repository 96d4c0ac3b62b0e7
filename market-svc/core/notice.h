/* What every payment provider is asked, and what its callbacks come to. */
#pragma once

#include "api/json.h"

/* An attempt to pay. The amount is in the currency's ISO 4217 minor unit. */
struct charge {
    const char *id, *currency;
    const char
        *description; /* ASCII letters, digits and spaces, which every provider signs alike */
    int64_t amount;
    int64_t created_at_ms, expires_at_ms;
};

enum notice_kind {
    NOTICE_FORGED,
    NOTICE_IRRELEVANT, /* genuine, but it says nothing of how a payment ended */
    NOTICE_FAILED,
    NOTICE_SUCCEEDED,
};

/* Its texts are UTF-8, and last as long as the arena that it was read with. */
struct notice {
    enum notice_kind kind;
    const char *id, *currency;
    const char *reference; /* the provider's own name for the money */
    int64_t amount;
};
