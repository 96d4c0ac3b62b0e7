/* What importing a city and importing a zone have in common. */
#pragma once

#include "api/json.h"
#include "base/settings.h"

/* The value of a number whose option was not given. */
enum { OPTION_UNSET = -1 };

#define OPTION(name, variable, ...) \
    SETTING(name, variable, __VA_ARGS__, .optional = true, .flag_only = true, .max = 1e9)

/* Returns the number as JSON, or NULL if its option was not given. */
json_t *option_number(int64_t number);

/* Reads a GeoJSON file, or standard input for "-". On a failure it says why, and returns NULL. */
json_t *boundary_load(const char *file);

/* Applies the changes to the city or zone at the path, and prints the outcome. If there is none
 * yet, it is made with `name` as its name. Returns the exit status. */
int boundary_send(const char *path, const char *name, json_t *changes,
                  const struct setting *options);
