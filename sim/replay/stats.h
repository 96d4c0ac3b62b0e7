/* Counts and times what happens in a replay, and sums it up as JSON. */
#pragma once

#include "fleet/client.h"
#include "fleet/rider.h"

client_observer stats_add_call;
void stats_add_trip(const struct trip_result *result);

/* {rows, trips, skipped, ...}: what was read from the file. */
json_t *stats_input(void);

/* {served_share, outcomes, drivers, waits, calls, ...}: what came of playing it. */
json_t *stats_results(void);
