/* Completes a trip whose fare depends on its trail. */
#pragma once

#include "io/request.h"

/* Measures the trail of `span`, prices it on `basis`, and applies the completion's `command` again
 * with the result. If the trail cannot be read yet, the trip is completed with its fare pending.
 * The request must own all three. */
struct next await_metered(struct request *request, json_t *command, json_t *span, json_t *basis);
