/* Records what a provider has said about a payment. */
#pragma once

#include "providers/provider.h"

/* The verdict says what a notice came to: paid, failed, unclaimed, under_review, refunded,
 * repeated, wrong_amount or unknown. */
typedef struct next (*verdict_step)(struct request *request, const char *verdict);

/* Records a notice, which must be neither forged nor irrelevant. `then` finds `request->state`
 * as the caller left it. */
struct next await_notice_record(struct request *request, enum provider_name provider,
                                const struct notice *notice, verdict_step then);
