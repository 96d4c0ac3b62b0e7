/* Presents the simulated world to dispatch-svc's core as the daemon would, and applies what the
 * core decides. */
#pragma once

#include "simulate/world.h"

/* Makes one round's offers. */
void dispatcher_match(struct world *world);

/* Renews every idle cab's advice. */
void dispatcher_advise(struct world *world);
