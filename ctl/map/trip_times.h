/* Checks the times in a file of past trips, and puts them on the city's clock. */
#pragma once

#include "input/trip_file.h"

/* Whether to convert times to the city's clock. One that names no offset is converted from UTC. */
enum offset_use { OFFSETS_UNKNOWN, OFFSETS_APPLY, OFFSETS_IGNORE };

/* Returns what is wrong with the file, or NULL. It says so if it has had to choose a use itself. */
const char *trip_times_prepare(struct trip_file *file, GTimeZone *zone, enum offset_use use);
