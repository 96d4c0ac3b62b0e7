/* Reads and writes a booked pickup time on the clock of the rider's city. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Reads RFC 3339, or the same without an offset to mean the city's own clock. Seconds may be left
 * out. Returns NULL, or what is wrong: when clocks change, they skip some times and show others
 * twice. */
const char *local_time_read(const char *given, GTimeZone *zone, int64_t *unix_ms);

/* Returns the time as RFC 3339 with the city's offset, for g_free(). */
char *local_time_format(int64_t unix_ms, GTimeZone *zone);
