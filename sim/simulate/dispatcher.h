/* Presents the simulated world to dispatch-svc's matching as the daemon would, and applies what it
 * decides. */
#pragma once

#include "simulate/world.h"

/* Makes one round's offers. Returns false if nobody was waiting for one. */
bool dispatcher_match(struct world *world);
