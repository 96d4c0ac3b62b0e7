/* The batching writer, for rows that many requests change at once, such as a flash sale's stock.
 * Requests for the same item queue in order of arrival, and one SQL call commits as many as
 * gathered while the last call was out. A lone request waits for nothing. */
#pragma once

#include "io/postgres/postgres.h"

struct batching {
    /* The SQL function that decides a batch. It takes the queue's `id`, and one list for each
     * member of the entries. It returns [outcomes, bodies], each a list in the same order, and may
     * add a third list of notes. */
    const char *function;
    unsigned size_max;
    /* Whether the function also gets the list `callers`, with `keys` and `fingerprints` if any of
     * the requests has an idempotency key. */
    bool lists_callers;
    void (*on_committed)(struct request *batch, const struct row *row); /* may be NULL */
};

/* Adds the request to the queue of that id, and takes over the reference to `entry`. `then` gets
 * the request's own row after the commit. */
struct next await_batch(struct request *request, const struct batching *batching,
                        const char *queue_id, json_t *entry, row_step then);
