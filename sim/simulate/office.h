/* Puts the world to dispatch-svc's core as the daemon would, and passes on what it decides. */
#pragma once

#include "simulate/world.h"

/* Makes one round's offers. */
void office_match(struct world *world);

/* Renews every idle cab's advice. */
void office_advise(struct world *world);
