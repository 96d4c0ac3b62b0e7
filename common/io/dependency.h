/* Tracks the health of something that a daemon calls, such as a store or another daemon. Each
 * dependency has a circuit breaker and metrics, and its outages are logged. */
#pragma once

#include "api/limits/circuit_breaker.h"
#include "io/request.h"

struct dependency {
    const char *name;
    struct breaker breaker;
    bool in_outage;
    struct series *durations, *failures, *open;
};

void dependency_init(struct dependency *dependency, const char *name);

/* Returns a new object that maps the name of each of this process's dependencies to "up" or
 * "down". */
json_t *dependencies_json(void);

/* Whether a call may be made. While the breaker is open, only an occasional trial may. */
bool dependency_admits(struct dependency *dependency);

/* Records that the dependency answered the request's call, which was made at `sent_us`. */
void dependency_answered(struct dependency *dependency, struct request *request, int64_t sent_us);

/* Records that a call failed, which counts toward opening the breaker, and fails the request. */
struct next dependency_failed(struct dependency *dependency, struct request *request,
                              enum problem problem, const char *cause);

/* Fails a request whose call was never tried, because the dependency is down or overloaded. */
struct next dependency_refused(const struct dependency *dependency, struct request *request,
                               enum problem problem);

/* These mark the start and the end of an outage. Code that keeps a connection open calls them, as
 * it can tell without waiting for calls to fail. */
void dependency_lost(struct dependency *dependency, const char *cause);
void dependency_restored(struct dependency *dependency);
