/* Payment through Stripe Checkout. */
#pragma once

#include "io/outbound/fetch.h"
#include "providers/provider.h"

extern const struct provider stripe_provider;

struct next stripe_webhook(struct request *request, const void *input);

/* Calls Stripe's API at /v1/`path`. The call is a POST if there is a form, even an empty one,
 * and otherwise a GET. */
void stripe_call(const char *path, const char *form,
                 void (*done)(const struct fetch_result *, void *), void *context);

/* Why a call failed, for the log. It gives only the error's code, because Stripe's message may
 * quote part of the key. */
const char *stripe_failure_cause(const struct fetch_result *fetched, struct arena *arena);
