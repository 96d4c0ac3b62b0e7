/* Counts and times what happens in a replay, and sums it up as JSON. */
#pragma once

#include "fleet/client.h"
#include "fleet/rider.h"

client_observer tally_call;
void tally_ending(const struct ending *ending);

/* {rows, trips, skipped, ...}: what was read from the file. */
json_t *tally_input(void);

/* {served_share, outcomes, drivers, waits, calls, ...}: what came of playing it. */
json_t *tally_results(void);
