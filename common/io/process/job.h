/* Background jobs. Each run of a job is a request that the daemon makes of itself, so it awaits
 * calls and fails as a handler does. A job never has two runs at once. */
#pragma once

#include "io/request.h"

/* The interval of a job that runs until it has succeeded once. */
enum { JOB_ONCE = 0 };

struct job {
    const char *name;
    int64_t interval_ms; /* from the end of one run to the start of the next */
    request_step run;
    bool before_serving; /* clients are refused until it has succeeded once */
    int64_t retry_ms;    /* the pause after a failed run, if it is not interval_ms */

    /* The rest belongs to job.c. */
    struct event *timer;
    struct series *durations, *failures;
    int64_t wanted_in_ms; /* the delay before the next run, which job_wake() may shorten */
    int64_t ended_ms;     /* when the last run ended */
    bool running, succeeded, failing;
};

void job_start(struct job *job);

/* Asks for a run within `delay_ms`. If one is in progress, the delay counts from its end. */
void job_wake(struct job *job, int64_t delay_ms);

/* Asks for a run as soon as the job has rested for `rest_ms` since its last one. So lone work is
 * done at once, while work that keeps coming gathers into batches. */
void job_wake_when_rested(struct job *job, int64_t rest_ms);

struct next job_done(struct request *request);

/* Ends a run that has left work undone, so that the next starts at once. */
struct next job_again(struct request *request);

/* Calls job_again() if `result` has `"more": true`, and job_done() otherwise. */
struct next job_again_if_more(struct request *request, const json_t *result);

/* Whether every job that is marked `before_serving` has succeeded. */
bool jobs_are_ready(void);

/* Returns a new array of the names of the jobs whose last run failed. */
json_t *jobs_failing(void);

/* Lets the runs in progress finish, and starts no more. */
void jobs_stop(void);
