/* The messages of VNPay 2.1.0: the signed query of its payment page, the queries of its IPN and
 * return callbacks, and the inquiry that it calls querydr. */
#pragma once

#include "core/notice.h"

#define VNPAY_CURRENCY "VND"

/* The amounts that VNPay accepts, in dong. */
enum { VNPAY_AMOUNT_MIN = 5000, VNPAY_AMOUNT_MAX = 999999999 };

struct vnpay_account {
    const char *terminal, *secret;
};

/* The signed query of the payment page for a charge, for g_free(). */
char *vnpay_page_query(const struct vnpay_account *account, const struct charge *charge,
                       const char *return_url, const char *payer_address);

/* Verifies and reads the query of an IPN, or of a returning browser. */
struct notice vnpay_read_callback(const struct vnpay_account *account, const char *query,
                                  struct arena *arena);

/* The body of an inquiry into how a charge ended. `request_id` must not repeat within a day. */
json_t *vnpay_inquiry(const struct vnpay_account *account, const struct charge *charge,
                      const char *request_id, int64_t now_ms);

/* Reads the answer to an inquiry. The notice is irrelevant while the payer may yet pay. It is
 * forged unless VNPay has signed it for this charge, or says that it has no result to give. */
struct notice vnpay_read_answer(const struct vnpay_account *account, const struct charge *charge,
                                const json_t *answer, int64_t now_ms, struct arena *arena);

/* The address of the transaction API that goes with this payment page, for g_free(). */
char *vnpay_api_url(const char *page_url);
