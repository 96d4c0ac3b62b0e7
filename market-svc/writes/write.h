/* What follows a write to the market. An SQL function returns `notes` beside its answer, which
 * are for market-svc and never reach the client: the `item` (a sale or auction) as it now is,
 * and any `settlements` of trips. */
#pragma once

#include "io/postgres/postgres.h"

/* Caches the `item` in a write's notes, and wakes the outbox, which the write may have added to. */
void write_notes_apply(struct request *request, const struct row *row);

/* The step that applies a write's notes, and then replies with its row. */
struct next reply_written(struct request *request, const struct row *row);

/* The handler that runs the route's SQL function, and goes on to reply_written(). */
struct next sql_write(struct request *request, const void *input);

/* The step of a job whose SQL function deals with one sale or auction at each call, so that it
 * holds only one lock, and briefly. The job runs again at once until the function answers
 * not_found. */
struct next write_job_continue(struct request *request, const struct row *row);
