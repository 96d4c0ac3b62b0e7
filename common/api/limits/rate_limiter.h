/* A rate limit for each caller, in fixed memory however many callers there are. */
#pragma once

#include "api/token.h"

struct rate_limiter *rate_limiter_new(int64_t per_second, int64_t burst);
void rate_limiter_free(struct rate_limiter *limiter);

/* Returns 0 and counts the request if the caller may make it now. Otherwise returns how long they
 * must wait. */
int64_t rate_limiter_wait_us(struct rate_limiter *limiter, const struct caller *caller,
                             int64_t now_us);
