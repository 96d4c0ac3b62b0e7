/* Counts of replies, by latency and by status. Zeroed, each is empty. */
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

/* {percentile: milliseconds}, rounded up to the bucket's edge. */
json_t *latencies_json(const struct latencies *latencies);

/* {status: count} */
json_t *statuses_json(const int64_t counts[STATUSES]);
