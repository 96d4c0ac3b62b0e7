/* Counts replies by status, with their latencies, and the CPU time of the watched processes. */
#include "generator/results.h"

#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/settings.h"
#include "client/histogram.h"
#include "generator/settings.h"

static struct {
    int64_t started_us;
    json_t *cpu_before_s;
    int64_t statuses[STATUSES];
    struct latencies successes, refusals;
} results;

static FILE *replies_file;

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

void results_start(void)
{
    results.cpu_before_s = watched_cpu_s();
    results.started_us = clock_steady_us();
}

void results_add(int status, int64_t latency_us)
{
    struct latencies *latencies = status / 100 == 2 ? &results.successes : &results.refusals;
    results.statuses[status % STATUSES]++;
    latencies_add(latencies, latency_us);
}

json_t *results_finish(int64_t sent)
{
    double seconds = (double)(clock_steady_us() - results.started_us) / 1e6;
    json_t *cpu_s = watched_cpu_s();
    for (size_t i = 0; i < json_array_size(cpu_s); i++) {
        json_t *used = json_array_get(cpu_s, i);
        json_real_set(used, json_real_value(used) -
                                json_real_value(json_array_get(results.cpu_before_s, i)));
    }
    return json_pack("{s:I, s:I, s:f, s:o, s:o, s:o, s:o}", "sent", (json_int_t)sent, "succeeded",
                     (json_int_t)results.successes.count, "seconds", seconds, "statuses",
                     statuses_json(results.statuses), "latency_ms",
                     latencies_json(&results.successes), "refusal_latency_ms",
                     latencies_json(&results.refusals), "cpu_s", cpu_s);
}

void replies_open(void)
{
    if (settings.replies && !(replies_file = fopen(settings.replies, "we")))
        settings_refuse("replies", "must name a file that can be written");
}

void replies_add(int64_t number, int status, const GString *body)
{
    if (replies_file)
        fprintf(replies_file, "%" G_GINT64_FORMAT " %d %s\n", number, status,
                g_strdelimit(body->str, "\r\n", ' '));
}

void replies_close(void)
{
    if (replies_file && fclose(replies_file) != 0)
        settings_refuse("replies", "must name a file that can be written");
}
