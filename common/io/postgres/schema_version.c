/* Compares the database's schema with the build's. */
#include "io/postgres/schema_version.h"

#include <unistd.h>

#include "base/log.h"
#include "io/postgres/functions.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"

struct schema_version schema_version_built(void)
{
    struct schema_version version = { 0 };
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (const struct embedded *file = sql_files; file->name; file++) {
        version.migrations += g_str_has_prefix(file->name, "migrations/");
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

static struct next version_on_read(struct request *request, const struct row *row)
{
    const json_t *found = row_json(request, row);
    int64_t migrations = json_get_integer(found, "migrations");
    const char *functions = json_get_text(found, "functions");
    struct schema_version built = schema_version_built();
    if (migrations == built.migrations && g_strcmp0(functions, built.functions) == 0)
        return job_done(request);
    schema_refuse(arena_printf(&request->arena, "%" G_GINT64_FORMAT "-%s", migrations, functions),
                  migrations > built.migrations ? "upgrade this daemon" : "run flagfall migrate");
}

/* PostgreSQL is there, but the function that tells the version is not. */
static struct next version_on_failure(struct request *request, enum problem problem)
{
    if (problem == PROBLEM_internal_error)
        schema_refuse(request->cause, "run flagfall migrate");
    return reply_problem(request, problem, NULL);
}

/* Only the start is guarded: in a rolling upgrade, old copies serve on until their turn. */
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
