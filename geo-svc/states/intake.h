/* The route by which trip-svc sends drivers' states: their vehicles, offers and trips. */
#pragma once

#include "io/http/router.h"

extern const struct schema states_schema;
struct next states_post(struct request *request, const void *input);
