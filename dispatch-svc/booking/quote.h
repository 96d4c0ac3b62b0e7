/* Quotes. One is its own signed id, bound to its rider and ride, so none is stored. */
#pragma once

#include "booking/ride.h"

struct next quote_post(struct request *request, const void *input);

/* The price that the request's quote_id promises, as an appraisal holds it, or else the problem. */
json_t *quote_redeem(struct request *request, enum problem *problem);
