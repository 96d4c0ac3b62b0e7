/* Calls to PostgreSQL. Each runs one function of sql/functions as one transaction. */
#pragma once

#include "io/postgres/row.h"

void postgres_start(const char *application, int64_t connections);
bool postgres_is_up(void);

/* Whether the queue is so long that new requests should be refused. */
bool postgres_is_overloaded(void);

/* Calls an SQL function, and takes over the reference to `argument`, which may be NULL. `then` runs
 * once the transaction has committed. */
struct next await_pg(struct request *request, const char *function, json_t *argument,
                     row_step then);
