/* Opens the database for a command, and reads the rows that it returns. */
#include "database/connection.h"

#include "command/command.h"

struct pg_conn *database_connect(const struct program *program)
{
    g_autofree char *fault = NULL;
    struct pg_conn *session = session_open(program->name, &fault);
    if (!session)
        command_fail("%s", fault);
    return session;
}

json_t *database_query(struct pg_conn *session, const char *sql, const char *parameter,
                       char **fault)
{
    return session_run(session, sql, parameter ? (const char *[]){ parameter, NULL } : NULL, fault);
}

const char *cell_text(const json_t *rows, size_t row, size_t column)
{
    return json_string_value(json_array_get(json_array_get(rows, row), column));
}
