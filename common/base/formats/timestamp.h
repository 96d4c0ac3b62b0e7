/* RFC 3339 times, to and from Unix milliseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct timestamp {
    char text[32];
};

/* Always UTC, with milliseconds. */
struct timestamp timestamp_format(int64_t unix_ms);

/* Takes any offset, but insists on one. */
bool timestamp_parse(const char *text, int64_t *unix_ms);
