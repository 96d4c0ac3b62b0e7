/* flagfall migrate: applies new migrations, every function and the grants, in one transaction. */
#include <stdio.h>

#include "api/json.h"
#include "commands.h"
#include "io/postgres/functions.h"
#include "io/postgres/schema_version.h"
#include "io/postgres/session.h"

/* Returns whether it ran. */
static bool statement_run(struct pg_conn *session, const char *name, const char *sql,
                          const char *parameter)
{
    g_autofree char *fault = NULL;
    json_auto_t *rows =
        session_run(session, sql, parameter ? (const char *[]){ parameter, NULL } : NULL, &fault);
    if (!rows)
        command_fail("%s failed, and nothing was changed: %s", name, fault);
    return rows != NULL;
}

static bool migrations_apply(struct pg_conn *session, const json_t *applied)
{
    size_t index = 0;
    for (const struct embedded *file = sql_files; file->name; file++) {
        if (!g_str_has_prefix(file->name, "migrations/") || index++ < json_array_size(applied))
            continue;
        if (!statement_run(session, file->name, file->text, NULL) ||
            !statement_run(session, file->name,
                           embedded_find(sql_files, "record_migration.sql")->text, file->name))
            return false;
        printf("applied %s\n", file->name);
    }
    if (json_array_size(applied) > index)
        command_fail("the database has %zu migrations, and this version knows only %zu",
                     json_array_size(applied), index);
    return json_array_size(applied) <= index;
}

static bool function_apply(struct pg_conn *session, const struct embedded *file)
{
    g_autofree char *text = sql_functions_text(file);
    return statement_run(session, file->name, text, NULL);
}

static bool functions_apply(struct pg_conn *session)
{
    for (const struct embedded *file = sql_files; file->name; file++)
        if (g_str_has_prefix(file->name, "functions/") && !function_apply(session, file))
            return false;
    return statement_run(session, "the digest",
                         embedded_find(sql_files, "record_functions.sql")->text,
                         schema_version_built().functions);
}

static bool schema_migrate(struct pg_conn *session)
{
    g_autofree char *fault = NULL;
    json_auto_t *applied =
        session_run(session, embedded_find(sql_files, "bootstrap.sql")->text, NULL, &fault);
    if (!applied)
        return !command_fail("%s", fault);
    if (!migrations_apply(session, applied) || !functions_apply(session) ||
        !statement_run(session, "the grants", embedded_find(sql_files, "grants.sql")->text, NULL) ||
        !statement_run(session, "the commit", "COMMIT", NULL))
        return false;
    struct schema_version version = schema_version_built();
    printf("the schema is at version %d-%s\n", version.migrations, version.functions);
    return true;
}

int migrate_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall migrate",
        "Creates the schema, or brings it up to date. It is safe to repeat, and to run beside the "
        "daemons.",
        .tables = { database_url_settings },
    };
    struct pg_conn *session = command_connect(&program, argc, argv);
    if (!session)
        return EXIT_FAILURE;
    bool migrated = schema_migrate(session);
    session_close(session);
    return migrated ? EXIT_SUCCESS : EXIT_FAILURE;
}
