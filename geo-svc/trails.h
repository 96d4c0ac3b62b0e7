/* Keeps the fixes of drivers who have a trip, and writes them to PostgreSQL in batches. */
#pragma once

#include <glib.h>

#include "core/report.h"

void trails_start(void);

/* Writes out all that is held, for a daemon that is stopping. */
void trails_drain(void);

/* Whether it has a fix that reached us long after it was taken. */
bool report_is_late(const struct report *report);

/* Leaves out the fixes that were taken after `until_ms`. */
void trail_add(const char *driver, const struct report *report, int64_t until_ms);

/* Appends what this copy holds of a driver's trail, and may not have stored yet. */
void trail_copy_held(const char *driver, GByteArray *trail);
