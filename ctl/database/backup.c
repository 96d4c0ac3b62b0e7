/* flagfall backup: runs pg_dump. The file appears only once it is whole, so a failure spares the
 * last backup. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/domain/erasure_record.h"
#include "command/command.h"

/* Moves the password into the environment, since other users can read a command line. The caller
 * frees the rest of the address with g_free(). */
static char *url_without_password(const char *url)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\A([a-z]+://[^:@/]*):([^@/]*)(?=@)", url, 0, 0);
    if (g_strv_length(parts) != 4)
        return g_strdup(url);
    g_autofree char *password = g_uri_unescape_string(parts[2], NULL);
    g_setenv("PGPASSWORD", password ?: parts[2], true);
    return g_strconcat(parts[1], parts[3], NULL);
}

/* If the address lists several hosts, pg_dump takes the primary, as the daemons do. */
static bool database_dump(const char *url, const char *path)
{
    g_autofree char *address = url_without_password(url);
    g_setenv("PGCONNECT_TIMEOUT", "10", true);
    g_setenv("PGTARGETSESSIONATTRS", "read-write", true);
    const char *arguments[] = { "pg_dump", "--no-password", "--format", "custom", "--dbname",
                                address,   "--file",        path,       NULL };
    int status = 0;
    return g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                        &status, NULL) &&
           status == 0;
}

static int backup_write(const char *url, const char *path)
{
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return command_fail("%s is not a regular file", path);
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    int file = mkstemp(partial);
    if (file < 0)
        return command_fail("cannot write %s: %s", path, g_strerror(errno));
    close(file);
    if (database_dump(url, partial) && rename(partial, path) == 0)
        return EXIT_SUCCESS;
    unlink(partial);
    return command_fail("pg_dump failed, and %s was not written", path);
}

int backup_main(int argc, char **argv)
{
    const char *url = NULL;
    const char *record = NULL;
    const struct setting settings[] = {
        SETTING("database-url", url, "The database, as postgresql://USER:PASSWORD@HOST/NAME."),
        ERASURE_RECORD_SETTING(record),
        { 0 },
    };
    const struct program program = {
        "flagfall backup",
        "Writes a consistent copy of the database to FILE with pg_dump, while the service runs.\n"
        "flagfall setup --restore reads it.",
        "FILE",
        { settings },
    };
    char **operands = settings_load(&program, argc, argv);
    if (g_strv_length(operands) != 1)
        return command_fail("needs the name of a file; try --help");
    g_autofree char *tool = g_find_program_in_path("pg_dump");
    if (!tool)
        return command_fail("pg_dump is missing; install it with: apt install postgresql-client");
    /* If the name is a symbolic link, the file that it points to is replaced, and the link stays.
     */
    g_autofree char *target = realpath(operands[0], NULL);
    if (backup_write(url, target ?: operands[0]) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    printf("Wrote %s. Keep a copy of your settings too: they hold the token secret.\n"
           "A restore brings back whoever is erased from now on, so keep an up-to-date copy of\n"
           "%s, and after a restore run: flagfall erasures repeat\n",
           operands[0], record);
    return EXIT_SUCCESS;
}
