/* A circuit breaker stops calls to something that keeps failing. After a run of failures it opens,
 * and admits only a trial call now and then, until one succeeds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BREAKER_FAILURES = 5, BREAKER_PAUSE_MS = 250 };

/* A zeroed breaker is closed, which means that it admits every call. */
struct breaker {
    int failures;
    int64_t next_trial_ms;
};

bool breaker_admits(struct breaker *breaker, int64_t now_ms);
void breaker_succeed(struct breaker *breaker);

/* Counts a failure, and returns whether the breaker is now open. */
bool breaker_fail(struct breaker *breaker, int64_t now_ms);
