/* Background work: requests that a daemon makes of itself, one run of each job at a time. */
#pragma once

#include "io/request.h"

enum { JOB_ONCE = 0 };

struct job {
    const char *name;
    int64_t interval_ms; /* from the end of one run to the start of the next */
    request_step run;
    bool before_serving; /* clients are refused until it has succeeded once */

    struct event *timer;
    struct series *durations, *failures;
    int64_t wanted_in_ms; /* a sooner run, asked for during this one */
    bool running, succeeded, failing;
};

void job_start(struct job *job);

/* Asks for a run within `delay_ms`, or that long after the one in progress. */
void job_wake(struct job *job, int64_t delay_ms);

struct next job_done(struct request *request);

/* Ends a run that has left work for the next. */
struct next job_again(struct request *request);

/* Ends a run in either way, by whether `result` says that there is `more`. */
struct next job_again_if_more(struct request *request, const json_t *result);

bool jobs_are_ready(void);

/* The names of those whose last run failed, as a new array. */
json_t *jobs_failing(void);

/* Lets the runs in progress finish, and starts no more. */
void jobs_stop(void);
