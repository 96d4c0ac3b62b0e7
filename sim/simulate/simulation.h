/* Runs a simulated world through time. */
#pragma once

#include "simulate/world.h"

/* Starts each cab at one request's pickup, and runs until every rider has arrived or given up. */
void simulation_run(struct world *world, struct arena *arena);
