/* Schedules jobs. A job that keeps failing logs once, and once more when it recovers. */
#include "io/process/job.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/process/loop.h"

enum { STARTING_RETRY_MS = 50 };

static struct metric failures = { "flagfall_job_failures_total", METRIC_COUNTER,
                                  "Runs of a background job that failed." };
static struct metric durations = { "flagfall_job_seconds", METRIC_HISTOGRAM,
                                   "Time for a run of a background job, such as a matching round.",
                                   latency_bounds_s };
static GSList *jobs;
static int awaited_jobs;
static bool stopped;

static void job_report(struct job *job, const struct request *request, enum problem problem)
{
    bool starting = !job->succeeded && (problem == PROBLEM_unavailable || problem == PROBLEM_none);
    if (problem && !job->failing && !starting)
        log_warning("job_failing", "job", job->name, "code", problem_code(problem), "cause",
                    request->cause, "request_id", request->id);
    if (!problem && job->failing && !starting)
        log_info("job_recovered", "job", job->name);
    if (problem)
        series_add(job->failures, 1);
    series_observe(job->durations, (double)(clock_steady_us() - request->started_us) / 1e6);
    job->failing = problem != PROBLEM_none;
}

static void job_finish(struct request *request, const struct reply *reply)
{
    struct job *job = request->owner;
    job_report(job, request, reply->problem);
    if (job->before_serving && !job->succeeded && !job->failing)
        awaited_jobs--;
    job->succeeded |= !job->failing;
    job->running = false;
    job->ended_ms = clock_steady_ms();

    /* A job that has never succeeded is retried at once, since our own stores and daemons may just
     * be starting too. A 502 is the failure of somebody else's service, which we must not flood. */
    bool is_third_party_fault = problem_status(reply->problem) == 502;
    int64_t retry_ms = job->retry_ms ? job->retry_ms : job->interval_ms;
    if (!job->succeeded && !is_third_party_fault)
        timer_start(job->timer, STARTING_RETRY_MS);
    else if (job->interval_ms != JOB_ONCE)
        timer_start(job->timer, job->failing ? retry_ms : job->wanted_in_ms);
}

static void job_on_timer(evutil_socket_t unused, short events, void *context)
{
    struct job *job = context;
    if (stopped)
        return;
    job->running = true;
    job->wanted_in_ms = job->interval_ms;
    struct request *request = request_new();
    request->owner = job;
    request->finish = job_finish;
    request->urgent = true;
    job->run(request);
}

void job_start(struct job *job)
{
    awaited_jobs += job->before_serving;
    jobs = g_slist_append(jobs, job);
    /* The label is job_name because Prometheus reserves "job" for itself. */
    job->durations = metric_series(&durations, "job_name", job->name);
    job->failures = metric_series(&failures, "job_name", job->name);
    job->timer = evtimer_new(loop_base(), job_on_timer, job);
    timer_start(job->timer, 0);
}

void job_wake(struct job *job, int64_t delay_ms)
{
    if (delay_ms >= job->wanted_in_ms)
        return;
    job->wanted_in_ms = delay_ms;
    if (!job->running && !job->failing)
        timer_start(job->timer, delay_ms);
}

void job_wake_when_rested(struct job *job, int64_t rest_ms)
{
    int64_t rested_ms = job->running ? 0 : clock_steady_ms() - job->ended_ms;
    job_wake(job, MAX(0, rest_ms - rested_ms));
}

struct next job_done(struct request *request)
{
    return reply_empty(request);
}

struct next job_again(struct request *request)
{
    job_wake(request->owner, 0);
    return job_done(request);
}

struct next job_again_if_more(struct request *request, const json_t *result)
{
    return json_get_boolean(result, "more") ? job_again(request) : job_done(request);
}

bool jobs_are_ready(void)
{
    return awaited_jobs == 0;
}

json_t *jobs_failing(void)
{
    json_t *names = json_array();
    for (const GSList *at = jobs; at; at = at->next) {
        const struct job *job = at->data;
        if (job->failing)
            json_array_append_new(names, json_string(job->name));
    }
    return names;
}

void jobs_stop(void)
{
    stopped = true;
}
