/* Keeps the fixes of drivers who have a trip, and writes them to PostgreSQL in batches. */
#pragma once

#include <glib.h>

#include "core/report.h"

void trails_start(void);

/* Writes out all that is held, for a daemon that is stopping. */
void trails_drain(void);

void trail_add(const char *driver, const struct report *report);

/* Appends what this copy holds of a driver's trail, and may not have stored yet. */
void trail_copy_held(const char *driver, GByteArray *trail);
