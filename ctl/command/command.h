/* The subcommands of `flagfall`, and how they report a failure. */
#pragma once

#include <glib.h>

#include "base/settings.h"

/* Each takes the arguments that follow its name, and returns the exit status. */
int setup_main(int argc, char **argv);
int restart_main(int argc, char **argv);
int backup_main(int argc, char **argv);
int erasures_repeat_main(int argc, char **argv);
int migrate_main(int argc, char **argv);
int check_main(int argc, char **argv);
int status_main(int argc, char **argv);
int token_main(int argc, char **argv);
int city_import_main(int argc, char **argv);
int zone_import_main(int argc, char **argv);
int map_import_main(int argc, char **argv);
int map_learn_main(int argc, char **argv);

/* Prints the message under the command's name, and returns the exit status of a failure. */
int command_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
