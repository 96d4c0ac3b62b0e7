/* What is known of a store or another daemon: a breaker, metrics, and the log of outages. */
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

/* {name: "up" or "down"} for each of this process, as a new object. */
json_t *dependencies_json(void);

/* False while the breaker is open. */
bool dependency_admits(struct dependency *dependency);

/* The dependency answered the request's call, made at `sent_us`. */
void dependency_answered(struct dependency *dependency, struct request *request, int64_t sent_us);

/* It did not. Counts against the breaker, and fails the request. */
struct next dependency_failed(struct dependency *dependency, struct request *request,
                              enum problem problem, const char *cause);

/* The call was never tried. */
struct next dependency_refused(const struct dependency *dependency, struct request *request,
                               enum problem problem);

/* For dependencies with a standing connection. */
void dependency_lost(struct dependency *dependency, const char *cause);
void dependency_restored(struct dependency *dependency);
