/* The calls that wait for a connection to PostgreSQL, and whose turn it is. */
#pragma once

#include "io/postgres/row.h"

enum { POSTGRES_QUEUE_MAX = 2048 };

struct postgres_call {
    struct request *request;
    const char *function;
    const char *argument;
    row_step then;
    int64_t since_us;  /* queued, then sent */
    struct lane *lane; /* NULL for a daemon's call */
};

bool postgres_call_is_older(const struct postgres_call *call, int64_t limit_ms);

void postgres_queue_start(int connections);

/* The ordinary calls that have joined the queue. Those held back for their caller are not counted.
 */
unsigned postgres_queue_length(void);
bool postgres_queue_is_full(const struct request *request);

void postgres_queue_add(struct postgres_call *call);

/* Takes the next call from the queue, or returns NULL. Release it when it is over, so that the next
 * of its caller's may join. */
struct postgres_call *postgres_queue_next(void);
void postgres_queue_release(struct postgres_call *call);

/* Takes out every call that has waited longer than `limit_ms`, and gives it to `refuse`. */
void postgres_queue_expire(int64_t limit_ms, void (*refuse)(const struct postgres_call *call));
