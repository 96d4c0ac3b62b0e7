/* Lets drivers into the queues at airports and ranks, and takes them out again. */
#pragma once

#include "io/process/job.h"

extern struct job membership_job;

/* Notes that a driver without a trip has reported from this point of a city. If a zone with a queue
 * is there, the job soon puts them in it. */
void queues_note_position(const char *city, const char *driver, struct point point);

/* Takes drivers out of their queues, and then replies with 204. `turns` is {driver: when their turn
 * ended}, or NULL. */
struct next reply_turns_ended(struct request *request, json_t *turns);
