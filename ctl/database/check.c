/* flagfall check: runs every query in sql/checks, each of which lists what breaks one invariant. */
#include <stdio.h>

#include "api/json.h"
#include "command/command.h"
#include "database/connection.h"
#include "io/postgres/schema_version.h"

enum { EXAMPLES_MAX = 10 };

/* A file's first line is a comment that states its invariant. Returns whether that holds. */
static bool check_run(struct pg_conn *session, const struct embedded *file)
{
    const char *title = file->text + strlen("-- ");
    g_autofree char *fault = NULL;
    json_auto_t *rows = session_run(session, file->text, NULL, &fault);
    size_t count = json_array_size(rows);
    printf("%-6s %.*s\n",
           !rows   ? "ERROR"
           : count ? "BROKEN"
                   : "ok",
           (int)strcspn(title, "\n"), title);

    if (fault)
        printf("       %.*s\n", (int)strcspn(fault, "\n"), fault);
    for (size_t i = 0; i < MIN(count, EXAMPLES_MAX); i++)
        printf("       %s\n", cell_text(rows, i, 0));
    if (count > EXAMPLES_MAX)
        printf("       and %zu more\n", count - EXAMPLES_MAX);
    return rows && count == 0;
}

int check_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall check",
        "Tests the invariants against the live database, and exits with 1 if any is broken. It "
        "only reads.",
        .tables = { database_url_settings },
    };
    settings_load(&program, argc, argv);
    struct pg_conn *session = database_connect(&program);
    if (!session)
        return EXIT_FAILURE;

    int broken = 0;
    for (const struct embedded *file = sql_files; file->name; file++)
        if (g_str_has_prefix(file->name, "checks/"))
            broken += !check_run(session, file);
    session_close(session);
    if (broken)
        return command_fail("%d of the invariants did not hold", broken);
    puts("All invariants hold.");
    return EXIT_SUCCESS;
}
