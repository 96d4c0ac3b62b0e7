/* Compares the database's migrations and functions with those that this program was built with. */
#include "io/postgres/schema_version.h"

#include <unistd.h>

#include "base/log.h"
#include "io/postgres/functions.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"

bool sql_file_is_migration(const struct embedded *file)
{
    return g_str_has_prefix(file->name, "migrations/");
}

bool migration_is_known(const char *name)
{
    for (const struct embedded *file = sql_files; file->name; file++)
        if (sql_file_is_migration(file) && strcmp(file->name, name) == 0)
            return true;
    return false;
}

struct schema_version schema_version_built(void)
{
    struct schema_version version = { 0 };
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (const struct embedded *file = sql_files; file->name; file++) {
        version.migrations += sql_file_is_migration(file);
        if (g_str_has_prefix(file->name, "functions/")) {
            g_autofree char *text = sql_functions_text(file);
            g_checksum_update(digest, (const guchar *)text, -1);
        }
    }
    g_strlcpy(version.functions, g_checksum_get_string(digest), sizeof version.functions);
    return version;
}

static _Noreturn void schema_refuse(const char *found, const char *remedy)
{
    struct schema_version built = schema_version_built();
    char needed[64];
    g_snprintf(needed, sizeof needed, "%d-%s", built.migrations, built.functions);
    log_error("wrong_schema_version", "found", found, "needed", needed, "remedy", remedy);
    _exit(EXIT_FAILURE);
}

static bool has_unknown_migration(const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!migration_is_known(json_string_value(json_array_get(names, i))))
            return true;
    return false;
}

/* Names are unique, so the two lists are the same if they are as long and none is unknown. */
static struct next version_on_read(struct request *request, const struct row *row)
{
    const json_t *found = row_json(request, row);
    int64_t migrations = json_get_integer(found, "migrations");
    const char *functions = json_get_text(found, "functions");
    struct schema_version built = schema_version_built();
    bool is_ahead = has_unknown_migration(json_object_get(found, "names"));
    if (!is_ahead && migrations == built.migrations && g_strcmp0(functions, built.functions) == 0)
        return job_done(request);
    schema_refuse(arena_printf(&request->arena, "%" G_GINT64_FORMAT "-%s", migrations, functions),
                  is_ahead ? "upgrade this daemon" : "run flagfall migrate");
}

/* An internal error means that PostgreSQL answered, but lacks the function that tells the version:
 * this database has never been migrated. */
static struct next version_on_failure(struct request *request, enum problem problem)
{
    if (problem == PROBLEM_internal_error)
        schema_refuse(request->cause, "run flagfall migrate");
    return reply_problem(request, problem, NULL);
}

/* The version is checked only at the start, so that in a rolling upgrade the old copies keep
 * serving until their turn to restart comes. */
static struct next version_read(struct request *request)
{
    request->on_failure = version_on_failure;
    return await_pg(request, "flagfall.schema_version", NULL, version_on_read);
}

void schema_version_watch(void)
{
    static struct job job = { "schema_version", JOB_ONCE, version_read, .before_serving = true };
    job_start(&job);
}
