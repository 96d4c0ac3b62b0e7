/* Counts replies by status, with their latencies, and the CPU time of the watched processes. */
#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "base/settings.h"
#include "load.h"

/* Each bucket is 1% wider than the last, from a microsecond to an hour. */
enum { STATUSES = 1000, BUCKETS = 2300 };
static const double bucket_growth = 1.01;

struct latencies {
    int64_t count;
    int64_t buckets[BUCKETS];
};

static struct {
    int64_t started_us;
    json_t *cpu_before_s;
    int64_t statuses[STATUSES];
    struct latencies successes, refusals;
} tally;

static json_t *watched_cpu_s(void)
{
    json_t *seconds = json_array();
    g_auto(GStrv) pids = g_strsplit(settings.watch ? settings.watch : "", ",", 0);
    for (char **pid = pids; *pid; pid++) {
        clockid_t clock = 0;
        struct timespec used;
        if (clock_getcpuclockid((pid_t)g_ascii_strtoll(*pid, NULL, 10), &clock) != 0 ||
            clock_gettime(clock, &used) != 0)
            settings_refuse("watch", "must be the ids of running processes");
        json_array_append_new(seconds, json_real((double)used.tv_sec + (double)used.tv_nsec / 1e9));
    }
    return seconds;
}

void tally_start(void)
{
    tally.cpu_before_s = watched_cpu_s();
    tally.started_us = clock_steady_us();
}

void tally_add(int status, int64_t latency_us)
{
    struct latencies *latencies = status / 100 == 2 ? &tally.successes : &tally.refusals;
    tally.statuses[status % STATUSES]++;
    latencies->count++;
    latencies
        ->buckets[MIN((int)(log((double)MAX(latency_us, 1)) / log(bucket_growth)), BUCKETS - 1)]++;
}

/* {percentile: milliseconds}, rounded up to the bucket's edge. */
static json_t *latencies_json(const struct latencies *latencies)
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

json_t *tally_finish(int64_t sent)
{
    double seconds = (double)(clock_steady_us() - tally.started_us) / 1e6;
    json_t *cpu_s = watched_cpu_s();
    for (size_t i = 0; i < json_array_size(cpu_s); i++) {
        json_t *used = json_array_get(cpu_s, i);
        json_real_set(used, json_real_value(used) -
                                json_real_value(json_array_get(tally.cpu_before_s, i)));
    }
    json_t *statuses = json_object();
    for (int status = 0; status < STATUSES; status++) {
        g_autofree char *name = g_strdup_printf("%d", status);
        if (tally.statuses[status])
            json_object_set_new(statuses, name, json_integer(tally.statuses[status]));
    }
    return json_pack("{s:I, s:I, s:f, s:o, s:o, s:o, s:o}", "sent", (json_int_t)sent, "succeeded",
                     (json_int_t)tally.successes.count, "seconds", seconds, "statuses", statuses,
                     "latency_ms", latencies_json(&tally.successes), "refusal_latency_ms",
                     latencies_json(&tally.refusals), "cpu_s", cpu_s);
}
