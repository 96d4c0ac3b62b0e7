/* The part of the command line that replay and simulate share: which trips to play, and how a bad
 * option is refused. */
#pragma once

#include "base/settings.h"
#include "input/trip_file.h"

/* A row of a settings table that can be given only as a flag, never by the environment. */
#define OPTION(name, variable, ...) SETTING(name, variable, __VA_ARGS__, .flag_only = true)

/* The rows for --trips, --day and --date-order, which fill in `trip_options`. */
extern const struct setting trip_settings[];

extern struct trip_options {
    const char *path, *day, *date_order;
} trip_options;

/* Reads the value of --date-order, which may be NULL. Exits if it is wrong. */
enum date_order option_date_order(const char *given);

/* The first loads all of a file, and the second the trips of the day that those options ask for.
 * Both exit if the file cannot be used. */
struct trip_file *options_load_file(const char *path, enum trip_use use);
struct trip_file *options_load_trips(enum trip_use use);

/* Returns which of two words an option is, as 0 or 1. Exits if it is neither. */
int option_choice(const char *name, const char *given, const char *const choices[static 2]);

/* Prints the message after the program's name, and exits with status 2. */
_Noreturn void usage_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
