/* What importing a city and importing a zone have in common. */
#pragma once

#include "api/json.h"
#include "base/settings.h"

enum { UNSET = -1 };

#define OPTION(name, variable, ...) \
    SETTING(name, variable, __VA_ARGS__, .optional = true, .flag_only = true, .max = 1e9)

/* NULL for UNSET. */
json_t *number_given(int64_t number);

/* Of standard input, for "-". NULL, once it has said why, on a failure. */
json_t *boundary_load(const char *file);

/* Lays the changes over what is at the path, or over a new one with that name, and prints the
 * outcome. Returns the exit status. */
int import_send(const char *path, const char *name, json_t *changes, const struct setting *options);
