/* Counts a breaker's failures in a row, and spaces its trial calls. */
#include "api/limits/circuit_breaker.h"

bool breaker_admits(struct breaker *breaker, int64_t now_ms)
{
    if (breaker->failures < BREAKER_FAILURES)
        return true;
    if (now_ms < breaker->next_trial_ms)
        return false;
    breaker->next_trial_ms = now_ms + BREAKER_PAUSE_MS;
    return true;
}

void breaker_succeed(struct breaker *breaker)
{
    breaker->failures = 0;
}

bool breaker_fail(struct breaker *breaker, int64_t now_ms)
{
    if (breaker->failures < BREAKER_FAILURES) {
        breaker->failures++;
        breaker->next_trial_ms = now_ms + BREAKER_PAUSE_MS;
    }
    return breaker->failures == BREAKER_FAILURES;
}
