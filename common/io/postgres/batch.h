/* The batching writer: the requests of one line queue in the order of their arrival, and one call
 * commits as many as have gathered while the last was out. A lone request waits for nothing. */
#pragma once

#include "io/postgres/postgres.h"

struct batching {
    /* Takes {id}, and a list for each member of the entries. Returns [outcomes, bodies], and
     * perhaps a third list, of notes. */
    const char *function;
    unsigned size_max;
    bool lists_callers; /* as `callers`, with `keys` and `fingerprints` if any request has a key */
    void (*on_committed)(struct request *batch, const struct row *row); /* may be NULL */
};

/* Takes the reference to `entry`. `then` gets the request's own row, after the commit. */
struct next await_batch(struct request *request, const struct batching *batching,
                        const char *queue_id, json_t *entry, row_step then);
