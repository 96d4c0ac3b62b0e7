/* The load generator's main loop. */
#pragma once

#include "generator/workloads.h"

/* Sends the workload to `servers`, an array of struct server, and prints the results as JSON.
 * Connections are dealt to the servers in turn. One that is refused goes to the next server. */
void engine_run(const struct workload *workload, const GArray *servers);
