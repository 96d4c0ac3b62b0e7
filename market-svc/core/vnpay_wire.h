/* VNPay 2.1.0: the signed query of its payment page, those of its IPN and return, and querydr. */
#pragma once

#include "core/notice.h"

/* In dong. */
enum { VNPAY_AMOUNT_MIN = 5000, VNPAY_AMOUNT_MAX = 999999999 };

struct vnpay_account {
    const char *terminal, *secret;
};

/* For g_free(). */
char *vnpay_query(const struct vnpay_account *account, const struct charge *charge,
                  const char *return_url, const char *payer_address);

struct notice vnpay_read(const struct vnpay_account *account, const char *query,
                         struct arena *arena);

/* The body that asks how a charge ended. `request_id` must not repeat within a day. */
json_t *vnpay_inquiry(const struct vnpay_account *account, const struct charge *charge,
                      const char *request_id, int64_t now_ms);

/* Of the answer to that. It is irrelevant while the payer may yet pay, and forged unless VNPay has
 * signed it for this charge or has no result to give. */
struct notice vnpay_read_answer(const struct vnpay_account *account, const struct charge *charge,
                                const json_t *answer, int64_t now_ms, struct arena *arena);

/* The address of the transaction API that goes with this payment page, for g_free(). */
char *vnpay_api_url(const char *page_url);
