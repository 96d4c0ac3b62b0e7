/* Keeps this copy's cities and zones in step with PostgreSQL. */
#pragma once

#include "io/postgres/row.h"
#include "io/process/job.h"

extern struct job city_sync_job;

/* Takes the row of a write to a city or zone. It replies if the write was refused, and otherwise
 * brings this copy up to date, so that the reply can show the change. Uses the request's state. */
struct next await_sync_after_write(struct request *request, const struct row *row,
                                   request_step then);
