/* The routes about particular drivers and about their number, and the job that sweeps them. */
#pragma once

#include "io/http/router.h"
#include "io/process/job.h"

extern const struct schema positions_schema, has_reported_schema;
struct next positions_post(struct request *request, const void *input);
struct next has_reported_post(struct request *request, const void *input);
struct next erasure_post(struct request *request, const void *input);
struct next driver_counts_get(struct request *request, const void *input);

extern struct job sweep_job;
