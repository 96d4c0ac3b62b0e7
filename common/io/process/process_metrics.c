/* Measures the process. The process_* metrics have the names that Prometheus's own clients use. */
#include "io/process/process_metrics.h"

#include <math.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "io/process/loop.h"
#include "io/process/worker.h"

enum { LAG_PROBE_MS = 100, DESCRIPTORS_COUNT_MS = 5000 };

/* The loop's timers are only as fine as the kernel's tick, so lags under 5 ms are not told
 * apart. */
static const double lag_bounds_s[] = { 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5, INFINITY };

static struct metric lag = { "flagfall_loop_lag_seconds", METRIC_HISTOGRAM,
                             "How late the event loop ran a timer, ten times a second.",
                             lag_bounds_s };
static struct metric build = { "flagfall_build_info", METRIC_GAUGE, "1, with the version." };
static struct metric readiness = { "flagfall_ready", METRIC_GAUGE, "1 while /readyz says 200." };
static struct metric start_time = { "process_start_time_seconds", METRIC_GAUGE,
                                    "When the process started, in Unix time." };
static struct metric cpu = { "process_cpu_seconds_total", METRIC_COUNTER,
                             "User and system CPU time." };
static struct metric memory = { "process_resident_memory_bytes", METRIC_GAUGE, "Resident memory." };
static struct metric open_descriptors = { "process_open_fds", METRIC_GAUGE,
                                          "Open file descriptors." };
static struct metric max_descriptors = { "process_max_fds", METRIC_GAUGE,
                                         "The limit on open file descriptors." };

static struct {
    int64_t started_ms, probe_due_us;
    struct event *probe, *recount;
    struct series *lag;
    double descriptors; /* only the worker touches this while it counts */
} process;

static void probe_set(void)
{
    process.probe_due_us = clock_steady_us() + LAG_PROBE_MS * 1000;
    timer_start(process.probe, LAG_PROBE_MS);
}

static void probe_on_timer(evutil_socket_t unused, short events, void *context)
{
    series_observe(process.lag, fmax(0, (double)(clock_steady_us() - process.probe_due_us) / 1e6));
    probe_set();
}

/* This runs on a worker, since listing 100,000 connections would itself stall the loop. */
static void descriptors_count(void *unused)
{
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    process.descriptors = folder ? -1 : NAN; /* the listing's own descriptor does not count */
    while (folder && g_dir_read_name(folder))
        process.descriptors++;
}

/* Counting takes a microsecond for each, so many are counted less often. */
static void descriptors_on_counted(void *unused)
{
    series_set(metric_series(&open_descriptors), process.descriptors);
    timer_start(process.recount, (int64_t)fmax(DESCRIPTORS_COUNT_MS, 2 * process.descriptors));
}

static void descriptors_on_timer(evutil_socket_t unused, short events, void *context)
{
    worker_run(descriptors_count, descriptors_on_counted, NULL);
}

static double resident_bytes(void)
{
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return NAN;
    return g_ascii_strtod(pages + strcspn(pages, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

void process_metrics_start(void)
{
    process.started_ms = clock_steady_ms();
    process.lag = metric_series(&lag);
    process.probe = evtimer_new(loop_base(), probe_on_timer, NULL);
    process.recount = evtimer_new(loop_base(), descriptors_on_timer, NULL);
    series_set(metric_series(&build, "version", FLAGFALL_VERSION), 1);
    series_set(metric_series(&start_time), (double)clock_wall_ms() / 1000);
    series_set(metric_series(&open_descriptors), NAN);
    probe_set();
    timer_start(process.recount, 0);
}

void process_metrics_refresh(bool ready)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    series_set(metric_series(&max_descriptors), (double)limit.rlim_cur);
    series_set(metric_series(&cpu), (double)clock() / CLOCKS_PER_SEC);
    series_set(metric_series(&memory), resident_bytes());
    series_set(metric_series(&readiness), ready);
}

int64_t process_metrics_uptime_s(void)
{
    return (clock_steady_ms() - process.started_ms) / 1000;
}
