/* Gives a round's trips the drivers who are next in the queues of airports and taxi ranks. */
#pragma once

#include "matching/round_input.h"

/* Returns a request to geo-svc for each queue that serves some trip. The array lasts as long as the
 * input. */
json_t *queues_questions(const struct round_input *input);

/* Takes geo-svc's answer to one. It keeps the drivers in the question, and adds to the round those
 * who are near enough to the head to be called. */
void queue_note_drivers(struct round_input *input, json_t *question, const json_t *drivers);

/* Once those drivers' plans have been read, each of the queue's trips, oldest first, gets the first
 * suitable driver as its leading candidate. */
void queue_serve(struct round_input *input, const json_t *question);
