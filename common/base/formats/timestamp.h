/* Converts between RFC 3339 times and Unix milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct timestamp {
    char text[32];
};

/* The text is always in UTC, with milliseconds. */
struct timestamp timestamp_format(int64_t unix_ms);

/* Accepts any offset from UTC, but refuses a time that has none. */
bool timestamp_parse(const char *text, int64_t *unix_ms);
