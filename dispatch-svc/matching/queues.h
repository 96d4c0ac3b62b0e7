/* Gives a round's trips the drivers who are next in the queues of airports and taxi ranks. */
#pragma once

#include "matching/round_input.h"

/* Returns the body of the request to geo-svc for a queue that some trip still has to be served
 * from, or NULL if there is none left. */
json_t *queues_next_question(const struct round_input *input);

/* Takes geo-svc's answer to that question. The queue's trips, oldest first, each get the first
 * suitable driver as their leading candidate. */
void queues_serve(struct round_input *input, const json_t *asked, const json_t *drivers);
