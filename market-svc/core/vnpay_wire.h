/* VNPay 2.1.0: the signed query of its payment page, and those of its IPN and return. */
#pragma once

#include "core/notice.h"

struct vnpay_account {
    const char *terminal, *secret;
};

/* For g_free(). */
char *vnpay_query(const struct vnpay_account *account, const struct charge *charge,
                  const char *return_url, const char *payer_address);

struct notice vnpay_read(const struct vnpay_account *account, const char *query,
                         struct arena *arena);
