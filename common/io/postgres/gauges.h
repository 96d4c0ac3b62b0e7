/* Gauges whose figures an SQL function counts, such as the trips that are waiting. The same figures
 * are served to flagfall status. */
#pragma once

#include "api/metrics.h"
#include "io/request.h"

/* Add this to the help of such a gauge, to warn against summing it over a daemon's copies. */
#define REPEATED " Every copy gives the same figure."

struct gauge {
    const char *member; /* which member of the function's result holds the figure */
    struct metric metric;
};

struct sql_gauges {
    const char *function;
    struct gauge *gauges; /* ends with a zeroed row */
};

void sql_gauges_start(const struct sql_gauges *gauges);

/* The handler of /internal/census. It counts afresh, and replies with all that the function
 * returns. */
struct next sql_gauges_get(struct request *request, const void *input);
