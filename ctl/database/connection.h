/* A command's own connection to PostgreSQL, and the files of sql/ that it runs there. */
#pragma once

#include "io/postgres/session.h"

/* Connects to the database of the loaded settings. On a failure it says why, and returns NULL. */
struct pg_conn *database_connect(const struct program *program);

/* Runs SQL that has at most one parameter, and returns its rows. On a failure it returns NULL, and
 * sets `fault` to a message that the caller frees with g_free(). */
json_t *database_query(struct pg_conn *session, const char *sql, const char *parameter,
                       char **fault);

const char *cell_text(const json_t *rows, size_t row, size_t column);
