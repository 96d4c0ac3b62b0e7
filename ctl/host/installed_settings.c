/* Reads the environment files of an installed service. */
#include "host/installed_settings.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

#include "command/command.h"

#define FOLDER "/etc/flagfall"

enum { EXIT_USAGE = 2 };

static bool environment_names_service(void)
{
    static const char *const names[] = { "FLAGFALL_URL", "FLAGFALL_GEO_URL",
                                         "FLAGFALL_DATABASE_URL", "FLAGFALL_TOKEN_SECRET" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (*(g_getenv(names[i]) ?: ""))
            return true;
    return false;
}

/* Sets the variable of one NAME=value line, unless it is set. The value may be in quotes. */
static void line_adopt(char *line)
{
    char *value = strchr(line, '=');
    if (!value || !g_str_has_prefix(line, "FLAGFALL_"))
        return;
    *value++ = '\0';
    g_strstrip(value);
    g_autofree char *unquoted = strspn(value, "\"'") ? g_shell_unquote(value, NULL) : NULL;
    g_setenv(g_strchomp(line), unquoted ?: value, false);
}

/* The lines are read from the end, so that the last one of a name wins, as it does for systemd. */
static void file_adopt(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (guint left = g_strv_length(lines); left > 0; left--)
        line_adopt(g_strchug(lines[left - 1]));
}

/* Runs at the exit of a command that may have lacked a setting only because it is not root. */
static void sudo_suggest(int status, void *unused)
{
    if (status == EXIT_USAGE)
        command_fail("only root can read the settings in " FOLDER "; try sudo");
}

void installed_settings_adopt(void)
{
    if (environment_names_service())
        return;
    if (access(FOLDER "/admin.env", R_OK) != 0 && errno == EACCES)
        on_exit(sudo_suggest, NULL);
    file_adopt(FOLDER "/admin.env");
    file_adopt(FOLDER "/flagfall.env");
    file_adopt(FOLDER "/copies.env");
    file_adopt(FOLDER "/site.env");
}
