/* Works out which cities lie near each other, which the API shows as `neighbours`. */
#pragma once

#include "io/request.h"

/* Finds the neighbours of each city that has been loaded anew. Uses the request's state. */
struct next await_neighbours(struct request *request, request_step then);
