/* Gathers a route's input from the path, the query and the body. */
#pragma once

#include "io/http/router.h"

/* A {name} in the pattern matches any one segment that is not empty. */
bool path_matches(const char *pattern, const char *target);

/* Calls the handler of an admitted request that has all arrived, or refuses its input. */
struct next route_run(struct request *request);
