/* A rate limit for each caller, in fixed memory however many callers there are. */
#pragma once

#include "api/token.h"

struct limiter *limiter_new(int64_t per_second, int64_t burst);
void limiter_free(struct limiter *limiter);

/* Counts one request and returns 0, or returns how long the caller must wait. */
int64_t limiter_wait_us(struct limiter *limiter, const struct caller *caller, int64_t now_us);
