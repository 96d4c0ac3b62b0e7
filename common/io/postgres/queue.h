/* The calls that wait for a connection to PostgreSQL, and whose turn it is. */
#pragma once

#include "io/postgres/row.h"

enum { POSTGRES_QUEUE_MAX = 2048 };

struct postgres_call {
    struct request *request;
    const char *function;
    const char *argument;
    row_step then;
    int64_t since_us;  /* when it joined the queue, and later when it was sent */
    struct lane *lane; /* NULL unless a person's request made the call */
};

bool postgres_call_is_older(const struct postgres_call *call, int64_t limit_ms);

void postgres_queue_start(int connections);

/* Counts the queued calls that are not urgent, leaving out those held back in their caller's
 * lane. */
unsigned postgres_queue_length(void);
bool postgres_queue_is_full(const struct request *request);

void postgres_queue_add(struct postgres_call *call);

/* Takes the next call from the queue, or returns NULL. Release it when it is over, so that its
 * caller's next call may join the queue. */
struct postgres_call *postgres_queue_next(void);
void postgres_queue_release(struct postgres_call *call);

/* Takes out every call that has waited longer than `limit_ms`, and gives it to `refuse`. */
void postgres_queue_expire(int64_t limit_ms, void (*refuse)(const struct postgres_call *call));
