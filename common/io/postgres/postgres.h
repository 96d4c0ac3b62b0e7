/* Calls to PostgreSQL. Each runs one function of sql/functions as one transaction. */
#pragma once

#include "io/postgres/row.h"

void postgres_start(const char *application, int64_t connections);
bool postgres_is_up(void);

/* Whether a new call would wait long. */
bool postgres_is_overloaded(void);

/* Takes the reference to `argument`. `then` runs once the transaction has committed. */
struct next await_pg(struct request *request, const char *function, json_t *argument,
                     row_step then);
