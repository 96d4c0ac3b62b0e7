/* A trail as it is stored: packed fixes end to end, in the order in which they arrived. */
#pragma once

#include <glib.h>

#include "api/domain/fix.h"
#include "core/drivers/record.h"

/* A stretch of time, its ends included. */
struct span {
    int64_t from_ms, to_ms;
};

void trail_append(GByteArray *trail, const struct fix *fix);

/* Adds to `fixes` those that were taken from `from_ms` to `to_ms`, both included. */
void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes);

/* Writes the spans of a driver's last trips as Redis keeps them, for g_free(). */
char *spans_format(const struct span *spans, size_t count);
/* Reads such a text, which may be NULL, and returns how many spans it has. */
size_t spans_parse(const char *text, struct span spans[static ENDED_SPANS_MAX]);
