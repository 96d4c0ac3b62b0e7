/* flagfall, the operator's command: finds the subcommand that its arguments name, and runs it. */
#include <stdbool.h>
#include <stdio.h>

#include "command/command.h"
#include "host/installed_settings.h"

static const struct command {
    const char *words[2];
    int (*main)(int argc, char **argv);
    const char *summary;
} commands[] = {
    { { "setup" }, setup_main, "Set up the installed service on this host, and start it" },
    { { "restart" }, restart_main, "Restart the daemons, one copy at a time" },
    { { "backup" }, backup_main, "Copy the database to a file" },
    { { "erasures", "repeat" }, erasures_repeat_main, "Erase again whom a restore brought back" },
    { { "migrate" }, migrate_main, "Create the database's schema, or bring it up to date" },
    { { "token" }, token_main, "Print a bearer token" },
    { { "city", "import" }, city_import_main, "Add or replace a city, from a GeoJSON file" },
    { { "zone", "import" },
      zone_import_main,
      "Add or replace zones of a city, from a GeoJSON file" },
    { { "map", "import" }, map_import_main, "Give a city its streets, from an OpenStreetMap file" },
    { { "map", "learn" }, map_learn_main, "Learn a city's speeds from a CSV file of past trips" },
    { { "status" }, status_main, "Show the daemons, stores, cities, drivers and backlogs" },
    { { "check" }, check_main, "Test the invariants against the live database" },
};

static void usage_print(FILE *to)
{
    fputs("Usage: flagfall COMMAND [OPTION...]\n\nCommands:\n", to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *name = g_strjoin(" ", commands[i].words[0], commands[i].words[1], NULL);
        fprintf(to, "  %-16s %s\n", name, commands[i].summary);
    }
    fputs("\nEach has its own --help.\n", to);
}

int main(int argc, char **argv)
{
    installed_settings_adopt();
    const char *first = argc > 1 ? argv[1] : "";
    for (const struct command *command = commands; command < commands + G_N_ELEMENTS(commands);
         command++) {
        int words = command->words[1] ? 2 : 1;
        if (strcmp(first, command->words[0]) == 0 &&
            (words == 1 || g_strcmp0(argv[2], command->words[1]) == 0))
            return command->main(argc - words, argv + words);
    }
    if (strcmp(first, "--version") == 0)
        return puts("flagfall " FLAGFALL_VERSION) < 0;

    const char *const *arguments = (const char *const *)argv;
    bool asked = g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h");
    if (*first && !asked)
        fprintf(stderr, "flagfall: unknown command \"%s\"\n\n", first);
    usage_print(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : 2;
}
