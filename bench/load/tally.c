/* Counts replies by status, with their latencies, and the CPU time of the watched processes. */
#include <time.h>

#include "base/clock.h"
#include "base/settings.h"
#include "counts.h"
#include "load.h"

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
    latencies_add(latencies, latency_us);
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
    return json_pack("{s:I, s:I, s:f, s:o, s:o, s:o, s:o}", "sent", (json_int_t)sent, "succeeded",
                     (json_int_t)tally.successes.count, "seconds", seconds, "statuses",
                     statuses_json(tally.statuses), "latency_ms", latencies_json(&tally.successes),
                     "refusal_latency_ms", latencies_json(&tally.refusals), "cpu_s", cpu_s);
}
