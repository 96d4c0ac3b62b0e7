/* What follows a commit, through Redis. All of it only saves time: nothing rests on it. */
#pragma once

#include "io/postgres/postgres.h"
#include "io/redis/redis.h"

/* Has this copy's streams woken by the news from every copy. */
void news_listen(void);

/* Acts on the notes of a row, if it has any: records its outcomes, wakes the relay unless `outbox`
 * is false, wakes the streams of its `steps`, and marks its `taken` offers. Does not hold up the
 * request. */
void news_spread(struct request *request, const struct row *row);

/* Wakes the streams of these states' drivers. */
void news_of_drivers(const json_t *states);

const char *trip_topic(struct arena *arena, const char *trip_id);
const char *person_topic(struct arena *arena, const char *person_id);

/* Adds the key whose value is the driver who lost that offer to another. */
void redis_taken_key(struct redis_call *call, const char *offer_id);
