/* Settings as tables: a row gives a flag, a FLAGFALL_* variable, a default and a line of --help. */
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
    const char *fallback; /* without one, a setting is required unless optional or a switch */
    bool optional;
    bool flag_only;  /* an argument of one run, which the environment must not supply */
    double min, max; /* of a number; `min` is also the least length of a text */
};

#define SETTING(name_, variable, ...)                                            \
    {                                                                            \
        .name = (name_), .value = &(variable),                                 \
        .kind = _Generic((variable), const char *: SETTING_TEXT, int64_t: SETTING_INTEGER, double: SETTING_NUMBER, bool: SETTING_SWITCH), \
        .help = __VA_ARGS__ \
    }

struct program {
    const char *name;
    const char *summary;
    const char *operands; /* as --help shows them, or NULL if it takes none */
    const struct setting *tables[8];
};

/* Fills every table's variables: a flag wins over the environment, and that over the default.
 * Exits after --help or --version, and with status 2 after naming every bad setting.
 * Returns the operands, ending with NULL. */
char **settings_load(const struct program *program, int argc, char **argv);

/* For a fault that the table cannot express: prints it as settings_load() would, and exits. */
_Noreturn void settings_refuse(const char *name, const char *fault);

/* Splits a setting's http://HOST:PORT addresses, for g_strfreev(). Exits on a bad one. */
char **settings_split_addresses(const char *name, const char *list);
