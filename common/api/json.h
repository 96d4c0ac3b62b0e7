/* The project's ways with jansson: strict bounded parsing, one output format, short look-ups. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/point.h"

enum { JSON_DEPTH_MAX = 32 };

/* Refuses duplicate keys and deep nesting, and skips a byte-order mark.
 * On a fault, returns NULL and a message for g_free() that says where it is. */
json_t *json_parse(const char *text, size_t length, char **fault);

/* Of the byte-order mark that some editors put first, or 0. */
size_t json_mark_length(const char *text, size_t length);

/* Compact, for g_free(). */
char *json_text(const json_t *value);

/* Gives the reference to the arena. Returns it. */
json_t *json_keep(struct arena *arena, json_t *value);

/* A member's value, or NULL or 0 when it is absent or of another type. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
struct point json_get_point(const json_t *object, const char *key);

/* Of a number, or of a text that is nothing else. NaN for any other value. */
double json_number_spelled(const json_t *value);

json_t *json_point(struct point point);
json_t *json_timestamp(int64_t unix_ms);
