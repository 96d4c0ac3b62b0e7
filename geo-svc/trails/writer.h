/* Holds the fixes of drivers who have a trip, and writes them to PostgreSQL in batches. */
#pragma once

#include <glib.h>

#include "core/reports/report.h"
#include "core/trails/trail.h"

void trails_start(void);

/* Writes out everything that is held. It is called while the daemon stops. */
void trails_drain(void);

/* Whether the report has a fix that arrived long after it was taken. */
bool report_is_late(const struct report *report);

/* Keeps the fixes that were taken while the driver had a trip, which is since `busy_since_ms` or
 * within one of the `ended` spans. No others are kept, for the sake of the driver's privacy.
 * Returns false if there was no room for them all. */
bool trail_add(const char *driver, const struct report *report, int64_t busy_since_ms,
               const struct span *ended, size_t ended_count);

/* Appends what this copy holds of a driver's trail, and may not have stored yet. */
void trail_copy_held(const char *driver, GByteArray *trail);
