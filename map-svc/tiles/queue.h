/* The requests that wait for a tile to be drawn. Anybody may ask for tiles, so the wait is bounded,
 * and clients take turns: one that floods the queue delays mostly itself. */
#pragma once

#include "io/request.h"

/* Adds the request. If the queue is full, this takes out the newest request of the client that has
 * the most, which may be this one, and returns it for the caller to refuse. */
struct request *tile_queue_push(struct request *request);

/* Takes the oldest request of the client whose turn it is. Returns NULL if nobody waits. */
struct request *tile_queue_pop(void);
