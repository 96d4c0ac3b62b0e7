/* Payment through VNPay. */
#pragma once

#include "providers/provider.h"

extern const struct provider vnpay_provider;

/* Receives the IPN (instant payment notification), in which VNPay's server says how a payment
 * ended. */
struct next vnpay_ipn(struct request *request, const void *input);

/* Receives the payer's browser from VNPay, and redirects it to the operator's page. It records
 * nothing. */
struct next vnpay_return(struct request *request, const void *input);
