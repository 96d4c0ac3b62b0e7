/* The subcommands of `flagfall`. Each takes its own arguments, and returns the exit status. */
#pragma once

#include <glib.h>

#include "api/token.h"
#include "base/settings.h"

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

/* Prints the message under the command's name, and returns the status of a failure. */
int command_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Loads the settings, and opens the database. NULL, once it has said why, on a failure. */
struct pg_conn *command_connect(const struct program *program, int argc, char **argv);

/* A bearer token, for g_free(). */
char *command_token(const char *secret, const char *id, enum role role, int64_t life_ms);
