/* Presents the simulated world to dispatch-svc's matching as the daemon would, and applies what it
 * decides. */
#pragma once

#include "simulate/world.h"

/* Makes one round's offers. */
void dispatcher_match(struct world *world);
