/* A time as a rider in some city gives it. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Takes RFC 3339, or the same without an offset for the city's own clock; seconds may be left
 * out. Returns NULL, or what is wrong: clocks skip some times each year, and show others twice. */
const char *local_time_read(const char *given, GTimeZone *zone, int64_t *unix_ms);

/* RFC 3339 on the city's clock, for g_free(). */
char *local_time_format(int64_t unix_ms, GTimeZone *zone);
