/* A trail as it is stored: fixes end to end, in the order in which they came. */
#pragma once

#include <glib.h>

#include "core/record.h"

enum { TRAIL_FIX_SIZE = 18 };

void trail_append(GByteArray *trail, const struct fix *fix);

/* Adds to `fixes` those that were taken in the span, its ends included. */
void trail_unpack(const guint8 *bytes, size_t size, int64_t from_ms, int64_t to_ms, GArray *fixes);
