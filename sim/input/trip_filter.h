/* Narrows a file's trips to those that are to be played. The rest are counted as skipped. */
#pragma once

#include "input/trip_file.h"

/* Returns the day with the most trips, counted from 1970. A tie goes to the earlier day. */
int64_t trip_file_busiest_day(const struct trip_file *file);

void trip_file_keep_day(struct trip_file *file, int64_t day);

/* Keeps the trips that start less than `span_s` after the first. */
void trip_file_keep_first(struct trip_file *file, int64_t span_s);

/* Keeps at most `limit` trips, spread evenly. */
void trip_file_thin(struct trip_file *file, size_t limit);
