/* A quote's id carries the price itself, signed and bound to one rider and one ride. So quotes need
 * no storage, and any copy of the daemon can honour one. */
#pragma once

#include "booking/ride.h"

/* Returns the id, as a JSON string, that promises this price for the request's ride. */
json_t *quote_id_sign(struct request *request, json_t *price, int64_t expires_at_ms);

/* Returns a new reference to the price that the request's `quote_id` promises. If the id is forged,
 * expired or for another ride, returns NULL and sets the problem. */
json_t *quote_id_redeem(struct request *request, enum problem *problem);
