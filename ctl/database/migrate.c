/* flagfall migrate: brings the database to this build's schema, in one transaction.
 *
 * It applies each migration whose name the database has not recorded, makes the functions match
 * sql/functions, and applies the grants. Daemons keep serving meanwhile, so a function is replaced
 * in place wherever PostgreSQL allows that. */
#include <stdio.h>

#include "api/json.h"
#include "command/command.h"
#include "database/connection.h"
#include "io/postgres/functions.h"
#include "io/postgres/schema_version.h"

/* The columns of sql/migrate/list_functions.sql. */
enum { FUNCTION_SIGNATURE, FUNCTION_NAME };

struct migration_run {
    struct pg_conn *session;
    GString *report; /* what was done, which is printed only once it has been committed */
};

static bool step_fail(const char *step, const char *fault)
{
    command_fail("%s failed, and nothing was changed: %s", step, fault);
    return false;
}

/* Returns the statement's rows, or NULL once it has said why the step failed. */
static json_t *step_query(struct migration_run *run, const char *step, const char *sql,
                          const char *parameter)
{
    g_autofree char *fault = NULL;
    json_t *rows = database_query(run->session, sql, parameter, &fault);
    if (!rows)
        step_fail(step, fault);
    return rows;
}

static bool step_run(struct migration_run *run, const char *step, const char *sql)
{
    json_auto_t *rows = step_query(run, step, sql, NULL);
    return rows != NULL;
}

static json_t *file_query(struct migration_run *run, const char *name, const char *parameter)
{
    g_autofree char *sql = sql_functions_text(embedded_find(sql_files, name));
    return step_query(run, name, sql, parameter);
}

static bool file_run(struct migration_run *run, const char *name, const char *parameter)
{
    json_auto_t *rows = file_query(run, name, parameter);
    return rows != NULL;
}

/* Migrations */

/* A migration that this build lacks was applied by a later version, whose tables this build's
 * functions might damage. */
static bool migrations_are_known(const json_t *applied)
{
    for (size_t i = 0; i < json_array_size(applied); i++) {
        if (!migration_is_known(cell_text(applied, i, 0))) {
            command_fail("the database has %s, and this version knows only %d others; "
                         "upgrade Flagfall",
                         cell_text(applied, i, 0), schema_version_built().migrations);
            return false;
        }
    }
    return true;
}

static bool migration_is_applied(const json_t *applied, const char *name)
{
    for (size_t i = 0; i < json_array_size(applied); i++)
        if (strcmp(cell_text(applied, i, 0), name) == 0)
            return true;
    return false;
}

static bool migrations_apply(struct migration_run *run, const json_t *applied)
{
    for (const struct embedded *file = sql_files; file->name; file++) {
        if (!sql_file_is_migration(file) || migration_is_applied(applied, file->name))
            continue;
        if (!step_run(run, file->name, file->text) ||
            !file_run(run, "migrate/record_migration.sql", file->name))
            return false;
        g_string_append_printf(run->report, "applied %s\n", file->name);
    }
    return true;
}

/* Functions */

/* There is no CASCADE, since whatever still depends on one of these functions is an operator's own
 * view, index or trigger, and must not vanish unnoticed. */
static bool functions_drop(struct migration_run *run, const char *signatures)
{
    g_autofree char *sql = g_strconcat("DROP FUNCTION ", signatures, NULL);
    g_autofree char *fault = NULL;
    json_auto_t *rows = session_run(run->session, sql, NULL, &fault);
    if (rows)
        return true;
    /* PostgreSQL's hint, which is to use CASCADE, is left out. */
    char *hint = strstr(fault, "\nHINT:");
    if (hint)
        *hint = '\0';
    command_fail("a function that this version removes or changes could not be dropped, and "
                 "nothing was changed: %s\nDrop or rewrite what depends on it, and migrate again.",
                 fault);
    return false;
}

/* CREATE OR REPLACE cannot change a function's result type or its parameters' names. PostgreSQL's
 * refusal then quotes the signature of the old function. Returns its row, or -1. */
static int function_quoted_in(const json_t *functions, const char *fault)
{
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strstr(fault, cell_text(functions, i, FUNCTION_SIGNATURE)))
            return (int)i;
    return -1;
}

/* Runs one file of sql/functions. Each function of `earlier` that stands in its way is dropped, and
 * taken off that list. */
static bool function_file_apply(struct migration_run *run, const struct embedded *file,
                                json_t *earlier)
{
    g_autofree char *text = sql_functions_text(file);
    g_autofree char *sql = g_strconcat("SAVEPOINT file;", text, "\n;RELEASE file", NULL);
    for (;;) {
        g_autofree char *fault = NULL;
        json_auto_t *rows = session_run(run->session, sql, NULL, &fault);
        if (rows)
            return true;
        int obstacle = function_quoted_in(earlier, fault);
        if (obstacle < 0)
            return step_fail(file->name, fault);
        if (!step_run(run, file->name, "ROLLBACK TO file; RELEASE file") ||
            !functions_drop(run, cell_text(earlier, obstacle, FUNCTION_SIGNATURE)))
            return false;
        json_array_remove(earlier, obstacle);
    }
}

/* A function that an index, a check or a trigger needs is created by a migration, and stays until
 * another migration drops it. */
static bool function_is_of_migration(const char *name)
{
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("CREATE\\s+(OR\\s+REPLACE\\s+)?FUNCTION\\s+%s\\s*\\(", quoted);
    for (const struct embedded *file = sql_files; file->name; file++)
        if (sql_file_is_migration(file) &&
            g_regex_match_simple(pattern, file->text, G_REGEX_CASELESS, 0))
            return true;
    return false;
}

static bool rows_contain(const json_t *rows, const json_t *row)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_equal(json_array_get(rows, i), row))
            return true;
    return false;
}

/* A function's row shows the transaction that last defined it, and each file ran in a
 * subtransaction of its own. So a row that is still as it was `earlier` belongs to a function that
 * no file defines. */
static bool dead_functions_drop(struct migration_run *run, const json_t *earlier)
{
    json_auto_t *now = file_query(run, "migrate/list_functions.sql", NULL);
    g_autoptr(GString) dead = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(now); i++) {
        if (!rows_contain(earlier, json_array_get(now, i)) ||
            function_is_of_migration(cell_text(now, i, FUNCTION_NAME)))
            continue;
        const char *signature = cell_text(now, i, FUNCTION_SIGNATURE);
        g_string_append_printf(dead, "%s%s", dead->len ? ", " : "", signature);
        g_string_append_printf(run->report, "dropped %s\n", signature);
    }
    return now && (dead->len == 0 || functions_drop(run, dead->str));
}

static bool functions_apply(struct migration_run *run)
{
    json_auto_t *earlier = file_query(run, "migrate/list_functions.sql", NULL);
    if (!earlier)
        return false;
    for (const struct embedded *file = sql_files; file->name; file++)
        if (g_str_has_prefix(file->name, "functions/") && !function_file_apply(run, file, earlier))
            return false;
    return dead_functions_drop(run, earlier) &&
           file_run(run, "migrate/record_functions.sql", schema_version_built().functions);
}

/* The command */

static bool schema_migrate(struct migration_run *run)
{
    json_auto_t *applied = file_query(run, "bootstrap.sql", NULL);
    return applied && migrations_are_known(applied) && migrations_apply(run, applied) &&
           functions_apply(run) && file_run(run, "grants.sql", NULL) &&
           step_run(run, "the commit", "COMMIT");
}

int migrate_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall migrate",
        "Creates the schema, or brings it up to date. It is safe to repeat, and to run beside the "
        "daemons.",
        .tables = { database_url_settings },
    };
    settings_load(&program, argc, argv);
    struct pg_conn *session = database_connect(&program);
    if (!session)
        return EXIT_FAILURE;
    g_autoptr(GString) report = g_string_new(NULL);
    bool migrated = schema_migrate(&(struct migration_run){ session, report });
    session_close(session);
    if (!migrated)
        return EXIT_FAILURE;
    struct schema_version version = schema_version_built();
    printf("%sthe schema is at version %d-%s\n", report->str, version.migrations,
           version.functions);
    return EXIT_SUCCESS;
}
