/* Figures that an SQL function counts, for gauges and for flagfall status. */
#pragma once

#include "api/metrics.h"
#include "io/request.h"

/* Ends the help of such a gauge. */
#define REPEATED " Every copy gives the same figure."

struct gauge {
    const char *member; /* of what the function returns */
    struct metric metric;
};

struct sql_gauges {
    const char *function;
    struct gauge *gauges; /* ends with a zeroed row */
};

void sql_gauges_start(const struct sql_gauges *gauges);

/* The handler of /internal/census. */
struct next sql_gauges_get(struct request *request, const void *input);
