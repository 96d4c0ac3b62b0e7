/* Blocking use of PostgreSQL: making a connection, and running statements for the flagfall command,
 * which has no need of the event loop. */
#pragma once

#include <jansson.h>

#include "base/settings.h"

extern const struct setting database_url_settings[];

/* Exits if the address cannot be parsed. */
void postgres_check_url(void);

/* Never returns NULL, so the caller must check the connection's status. */
struct pg_conn *postgres_connect(const char *application);

/* On a fault, these two return NULL and set `fault` to a message that the caller must g_free(). */
struct pg_conn *session_open(const char *application, char **fault);

/* Returns the last statement's rows, as arrays of texts. `parameters` is NULL, or ends with NULL,
 * and with parameters there may be only one statement. */
json_t *session_run(struct pg_conn *session, const char *sql, const char *const *parameters,
                    char **fault);

void session_close(struct pg_conn *session);
