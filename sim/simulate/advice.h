/* Presents the simulated city's supply and demand to dispatch-svc's rebalancing. */
#pragma once

#include "simulate/world.h"

/* Renews every idle cab's advice. */
void world_advise(struct world *world);
