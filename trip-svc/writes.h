/* Handlers for the writes that SQL does alone, and what follows every write's commit. */
#pragma once

#include "io/postgres/postgres.h"

/* Acts on the notes of a committed row, if it has any. It counts and logs what happened, and wakes
 * the event deliveries, the outbox (unless `outbox` is false) and the streams that are concerned.
 * All of that only saves time: if we crash first, timers find the same work in the database. */
void after_commit(struct request *request, const struct row *row);

/* The step that calls after_commit(), and then hands the row to the client. */
struct next reply_written(struct request *request, const struct row *row);

/* Runs the SQL function that the route's variant names, on the input and its caller. */
struct next sql_write(struct request *request, const void *input);

/* The same for another daemon's call, whose input goes to the function as it is. */
struct next sql_forward(struct request *request, const void *input);
