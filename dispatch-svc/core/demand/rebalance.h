/* Rebalancing: advises idle cars where to wait, so that they are near the next riders. */
#pragma once

#include "core/demand/snapshot.h"

/* Advice names the centre of a geohash cell of this precision, never a rider's own doorstep. */
enum { ADVICE_PRECISION = 7 };

/* Sets `advised` and `goal` in each of the snapshot's idle cars. */
void rebalance_advise(const struct demand_snapshot *snapshot);
