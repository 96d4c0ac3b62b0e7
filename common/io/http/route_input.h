/* Gathers a route's input from the path, the query and the body, and calls its handler. */
#pragma once

#include "io/route.h"

/* Takes a request that has been admitted and fully read. Calls its handler if the input is valid,
 * and refuses it if not. */
struct next route_run(struct request *request);
