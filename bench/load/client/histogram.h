/* Counts replies by latency and by status. A zeroed histogram is empty. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Each bucket is 1% wider than the last, from a microsecond to an hour. */
enum { STATUSES = 1000, BUCKETS = 2300 };

struct latencies {
    int64_t count;
    int64_t buckets[BUCKETS];
};

void latencies_add(struct latencies *latencies, int64_t latency_us);

/* Returns {percentile: milliseconds}, each rounded up to the edge of its bucket. */
json_t *latencies_json(const struct latencies *latencies);

/* Returns {status: count}, for the statuses that occurred. */
json_t *statuses_json(const int64_t counts[STATUSES]);
