/* The riders' apps of load-city. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void riders_open(void);

/* These start the search, or the ride, with this number. */
void rider_search(int64_t number, int64_t due_us);
void rider_ride(int64_t number, int64_t due_us);

/* Notes that a driver's app has seen an offer of this trip. Only the first is timed. */
void rider_note_offer(const char *trip_id, bool has_stream);

int64_t riders_under_way(void);
int64_t riders_delivered(void);
