/* A circuit breaker: after a run of failures it admits only a trial call now and then. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BREAKER_FAILURES = 5, BREAKER_PAUSE_MS = 250 };

/* A zeroed breaker is closed. */
struct breaker {
    int failures;
    int64_t next_trial_ms;
};

bool breaker_admits(struct breaker *breaker, int64_t now_ms);
void breaker_succeed(struct breaker *breaker);

/* Returns whether it is now open. */
bool breaker_fail(struct breaker *breaker, int64_t now_ms);
