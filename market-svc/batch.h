/* The batching writer: the requests for one sale or auction queue in the order of their arrival,
 * and one call commits as many as have gathered while the last was out. */
#pragma once

#include "io/postgres.h"

/* `function` takes {id, callers}, a list for each member of the entries, and `keys` and
 * `fingerprints` if any request has a key. It returns [outcomes, bodies].
 * Takes the reference to `entry`. `then` gets the request's own row, after the commit. */
struct next await_batch(struct request *request, const char *function, const char *id,
                        json_t *entry, row_step then);
