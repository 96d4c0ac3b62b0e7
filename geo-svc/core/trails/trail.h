/* A trail as it is stored: fixes end to end, in the order in which they came. */
#pragma once

#include <glib.h>

#include "api/domain/fix.h"
#include "core/drivers/record.h"

/* A stretch of time, its ends included. */
struct span {
    int64_t from_ms, to_ms;
};

void trail_append(GByteArray *trail, const struct fix *fix);

/* Adds to `fixes` those that were taken in the span, its ends included. */
void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes);

/* For g_free(). */
char *spans_format(const struct span *spans, size_t count);
/* Returns how many there were. The text may be NULL. */
size_t spans_parse(const char *text, struct span spans[static ENDED_SPANS_MAX]);
