/* flagfall setup and restart: these only parse their options, and pass them to the scripts of
 * deploy/system, which do the work. */
#include <errno.h>
#include <unistd.h>

#include "base/settings.h"
#include "command/command.h"

enum { COPIES_MAX = 32 };

/* Options go in the environment, where other users cannot see them. */
static void option_pass(const char *name, const char *value)
{
    g_setenv(name, value ?: "", true);
}

static void option_pass_number(const char *name, int64_t value)
{
    g_autofree char *text = value ? g_strdup_printf("%d", (int)value) : NULL;
    option_pass(name, text);
}

/* The script takes the place of this process, so this returns only on a failure. */
static int script_run(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(self ?: ".");
    g_autofree char *script = g_build_filename(bin, SCRIPTS_FROM_BIN, name, NULL);
    if (access(script, F_OK) != 0)
        return command_fail("this copy is not installed; use the package, or cmake --install");
    if (geteuid() != 0)
        return command_fail("needs root; try sudo");
    execl(script, script, NULL);
    return command_fail("cannot run %s: %s", script, g_strerror(errno));
}

static struct {
    const char *admin_url, *server_name, *certificate, *key, *restore, *tile_url, *tile_attribution;
    const char *driver_port;
    int64_t copies, https_port;
} given;

#define OPTION(name, variable, ...) \
    SETTING(name, variable, __VA_ARGS__, .optional = true, .flag_only = true, .min = 1)

static const struct setting setup_settings[] = {
    OPTION("copies", given.copies, "Copies of each daemon. At first, 2.", .max = COPIES_MAX),
    OPTION("server-name", given.server_name, "The name that apps call. At first, this host's."),
    OPTION("https-port", given.https_port, "nginx's port. At first, 443.", .max = 65535),
    OPTION("driver-port", given.driver_port,
           "The port on which geo-svc serves drivers' phones, with nginx's certificate; 0 for "
           "none. At first, 8443 if that is free."),
    OPTION("certificate", given.certificate,
           "A PEM file with your certificate and its chain. At first, a self-signed one."),
    OPTION("key", given.key, "A PEM file with that certificate's key."),
    OPTION("tile-url", given.tile_url,
           "Tiles for the pages' maps, as https://HOST/{z}/{x}/{y}.png. At first, none."),
    OPTION("tile-attribution", given.tile_attribution, "The credit that those tiles ask for."),
    OPTION("restore", given.restore, "A file from flagfall backup, to fill an empty database."),
    SETTING("admin-database-url", given.admin_url,
            "postgresql://USER:PASSWORD@HOST/NAME, for a user who may create roles and databases. "
            "It is not stored. Without it, this host's PostgreSQL is used.",
            .optional = true),
    { 0 },
};

int setup_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall setup",
        "Makes the secrets, the database, its roles and the files in /etc/flagfall, and starts\n"
        "the service under systemd and nginx. It is safe to repeat: secrets, data, your edits and\n"
        "the options that you do not give again are kept.",
        .tables = { setup_settings },
    };
    settings_load(&program, argc, argv);
    option_pass_number("OPTION_COPIES", given.copies);
    option_pass_number("OPTION_HTTPS_PORT", given.https_port);
    option_pass("OPTION_DRIVER_PORT", given.driver_port);
    option_pass("OPTION_SERVER_NAME", given.server_name);
    option_pass("OPTION_CERTIFICATE", given.certificate);
    option_pass("OPTION_KEY", given.key);
    option_pass("OPTION_TILE_URL", given.tile_url);
    option_pass("OPTION_TILE_ATTRIBUTION", given.tile_attribution);
    option_pass("OPTION_RESTORE", given.restore);
    option_pass("OPTION_ADMIN_URL", given.admin_url);
    return script_run("setup");
}

int restart_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall restart",
        "Checks the settings, then restarts the daemons one copy at a time, waiting until each is\n"
        "ready. It stops at the first that is not, and the others serve on.",
    };
    settings_load(&program, argc, argv);
    return script_run("restart");
}
