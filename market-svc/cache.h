/* Copies of what riders browse: in this process for a moment, and in Redis a little longer.
 *
 * A copy is a whole sale, auction or page, never a counter. So losing one, or applying a change
 * twice, can make none of them wrong for longer than it lives. */
#pragma once

#include "io/request.h"

void cache_start(void);

/* Replaces the copies of a sale or auction that has just been written, unless they are newer. */
void cache_put(json_t *item);

/* This process's copy of an item that a crowd is writing to, or NULL. Always NULL for a request
 * with an Idempotency-Key, which may be a winner's retry, and so must not be refused unheard. */
const json_t *cache_for_shedding(const struct request *request, const char *id);
