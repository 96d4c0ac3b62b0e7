/* Blocking use of PostgreSQL: connecting, and the statements of commands that have no loop. */
#pragma once

#include <jansson.h>

#include "base/settings.h"

extern const struct setting database_url_settings[];

/* Exits if the address cannot be parsed. */
void postgres_check_url(void);

/* Never NULL, though the connection may have failed. */
struct pg_conn *postgres_connect(const char *application);

/* These return NULL and a message for g_free() on a fault. */
struct pg_conn *session_open(const char *application, char **fault);

/* The last statement's rows, as arrays of texts. With `parameters`, which end with NULL, there may
 * be only one statement. */
json_t *session_run(struct pg_conn *session, const char *sql, const char *const *parameters,
                    char **fault);

void session_close(struct pg_conn *session);
