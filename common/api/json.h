/* Additions to jansson: strict parsing of untrusted text, one output format, and short look-ups. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/point.h"

enum { JSON_DEPTH_MAX = 32 };

/* Parses text from a client. It refuses duplicate keys and deep nesting, and skips a byte-order
 * mark. On a fault it returns NULL, with a message that says where, which the caller must
 * g_free(). */
json_t *json_parse(const char *text, size_t length, char **fault);

/* Returns the length of the byte-order mark that some editors put first, or 0 if there is none. */
size_t json_mark_length(const char *text, size_t length);

/* Returns compact text, which the caller frees with g_free(). */
char *json_text(const json_t *value);

/* Hands the reference to the arena, and returns the value. */
json_t *json_keep(struct arena *arena, json_t *value);

/* Each returns a member's value, or NULL or 0 if the member is absent or of another type. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_get_boolean(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
struct point json_get_point(const json_t *object, const char *key);

/* Returns the value of a number, or of a string that holds only a number. Anything else gives
 * NaN. */
double json_number_spelled(const json_t *value);

json_t *json_point(struct point point);
json_t *json_timestamp(int64_t unix_ms);
