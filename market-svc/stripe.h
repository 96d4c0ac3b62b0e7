/* Calls to Stripe's API. */
#pragma once

#include "io/outbound/fetch.h"
#include "io/process/job.h"

/* `path` follows /v1/. With a form, even an empty one, it is a POST. */
void stripe_call(const char *path, const char *form,
                 void (*done)(const struct fetch_result *, void *), void *context);

/* Only an error's code is told: Stripe's message may quote part of the key. */
const char *stripe_failure_cause(const struct fetch_result *fetched, struct arena *arena);

extern struct job stripe_refunds_job;
