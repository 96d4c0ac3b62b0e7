/* A trail as it is stored: fixes end to end, in the order in which they came. */
#pragma once

#include <glib.h>

#include "core/record.h"

enum { TRAIL_FIX_SIZE = 18 };

/* A stretch of time, its ends included. */
struct span {
    int64_t from_ms, to_ms;
};

void trail_append(GByteArray *trail, const struct fix *fix);

/* Adds to `fixes` those that were taken in the span, its ends included. */
void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes);

/* The spans of a driver's last few trips, as Redis keeps them for the sake of a late backlog. */
enum { ENDED_SPANS_MAX = 4 };

/* For g_free(). */
char *spans_format(const struct span *spans, size_t count);
/* Returns how many there were. The text may be NULL. */
size_t spans_parse(const char *text, struct span spans[static ENDED_SPANS_MAX]);
