/* Decides when a driver's home can be believed, and how long it lasts.
 *
 * A driver whose home is missing, or has no state from trip-svc, may be new. Or their home may have
 * expired or been lost. To tell which, Redis keeps a Bloom filter of every driver whom trip-svc has
 * mentioned. One who is not in it has the default state. Anybody else's must be asked for. */
#pragma once

#include "io/process/job.h"
#include "store/results.h"

extern struct job home_sweep_job;

/* Whether the filter proves that trip-svc has never sent a state for the driver. */
bool driver_has_default_state(const struct driver_lookup *driver);

/* Whether what home says of the driver, which may be nothing, is what trip-svc would say. */
bool home_is_current(const struct driver_lookup *driver, const char *id);

/* Renews home's expiry once a day. It is called for each report, since the usual report never
 * touches home. */
void home_keep(const char *driver, int64_t now_ms);
