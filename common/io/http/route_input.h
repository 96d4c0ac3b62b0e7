/* Gathers a route's input from the path, the query and the body. */
#pragma once

#include "io/route.h"

/* Calls the handler of an admitted request that has all arrived, or refuses its input. */
struct next route_run(struct request *request);
