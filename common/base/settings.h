/* A program's settings are tables. One row gives a command-line flag, a FLAGFALL_* environment
 * variable, a default and a line of --help. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum setting_kind { SETTING_TEXT, SETTING_INTEGER, SETTING_NUMBER, SETTING_SWITCH };

/* A table ends with a zeroed row. */
struct setting {
    const char *name; /* "fresh-s" is --fresh-s and FLAGFALL_FRESH_S */
    enum setting_kind kind;
    void *value;
    const char *help;
    /* With no default, a setting is required, unless it is optional or a switch. */
    const char *fallback;
    bool optional;
    /* The setting is an argument of one run, which the environment must not supply. */
    bool flag_only;
    double min, max; /* a number's range; `min` is also the least length of a text */
};

/* Makes a row. The variable's type picks the kind, and the first of the rest is the help text. */
// clang-format off
#define SETTING(name_, variable, ...)                                                              \
    { .name = (name_), .value = &(variable),                                                       \
      .kind = _Generic((variable), const char *: SETTING_TEXT, int64_t: SETTING_INTEGER,           \
                       double: SETTING_NUMBER, bool: SETTING_SWITCH), .help = __VA_ARGS__ }
// clang-format on

struct program {
    const char *name;
    const char *summary;
    const char *operands; /* as --help shows them, or NULL if it takes none */
    const struct setting *tables[9];
};

/* Fills the variables of every table. A flag wins over the environment, and the environment over
 * the default. Exits after --help or --version, and with status 2 after naming every bad setting.
 * Returns the operands, ending with NULL. */
char **settings_load(const struct program *program, int argc, char **argv);

/* Reports a fault that a table cannot express, in the way that settings_load() would, and exits. */
_Noreturn void settings_refuse(const char *name, const char *fault);

/* Splits a setting's list of http://HOST:PORT addresses, and exits if one is bad. The caller frees
 * the result with g_strfreev(). */
char **settings_split_addresses(const char *name, const char *list);
