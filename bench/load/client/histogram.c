/* Keeps histograms of latency, and computes their percentiles. */
#include "client/histogram.h"

#include <glib.h>
#include <math.h>

static const double bucket_growth = 1.01;

void latencies_add(struct latencies *latencies, int64_t latency_us)
{
    int bucket = (int)(log((double)MAX(latency_us, 1)) / log(bucket_growth));
    latencies->count++;
    latencies->buckets[MIN(bucket, BUCKETS - 1)]++;
}

json_t *latencies_json(const struct latencies *latencies)
{
    static const char *const percentiles[] = { "50", "75", "90", "95", "99", "99.9", "100" };
    json_t *json = json_object();
    int64_t passed = 0;
    for (size_t i = 0, bucket = 0; i < G_N_ELEMENTS(percentiles) && latencies->count > 0; i++) {
        while ((double)passed <
               (double)latencies->count * (g_ascii_strtod(percentiles[i], NULL) / 100))
            passed += latencies->buckets[bucket++];
        json_object_set_new(json, percentiles[i],
                            json_real(pow(bucket_growth, (double)bucket) / 1000));
    }
    return json;
}

json_t *statuses_json(const int64_t counts[STATUSES])
{
    json_t *statuses = json_object();
    for (int status = 0; status < STATUSES; status++) {
        g_autofree char *name = g_strdup_printf("%d", status);
        if (counts[status])
            json_object_set_new(statuses, name, json_integer(counts[status]));
    }
    return statuses;
}
