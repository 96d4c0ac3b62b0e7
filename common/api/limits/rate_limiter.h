/* A rate limit for each caller, in fixed memory however many callers there are. */
#pragma once

#include "api/token.h"

struct rate_limiter *rate_limiter_new(int64_t per_second, int64_t burst);
void rate_limiter_free(struct rate_limiter *limiter);

/* Counts one request and returns 0, or returns how long the caller must wait. */
int64_t rate_limiter_wait_us(struct rate_limiter *limiter, const struct caller *caller,
                             int64_t now_us);
