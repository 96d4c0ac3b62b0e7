/* Decodes Redis's replies for store.c, which alone includes this. A reply is NULL if its shard was
 * down. */
#pragma once

#include "base/arena.h"
#include "io/redis/redis.h"
#include "store/results.h"

#define HOME_KEY_START "geo:home:{"

int64_t number_decode(redis_value reply);

/* Returns false, and leaves the record as it is, if the reply holds none. */
bool record_decode(redis_value reply, struct record *record);

/* Gives the bytes of a text, to be read with core/drivers/wire.h. */
struct bytes bytes_decode(redis_value reply);

/* Reads the notes on `count` reports into their outcomes. */
void fix_outcomes_decode(redis_value reply, struct fix_outcome *outcomes, size_t count);

/* These read what the scripts return, and a home as it is stored. */
struct home home_decode(redis_value reply, struct arena *arena);
struct home home_update_decode(redis_value reply);
void home_scan_decode(redis_value reply, struct home_scan *scan, struct arena *arena);
struct epoch epoch_decode(redis_value reply, struct arena *arena);
struct outlook outlook_decode(redis_value reply);

/* Returns a new JSON array of those of the reply's texts that are no longer than `length_max`. */
json_t *names_decode(redis_value reply, size_t length_max);

/* Whether the filter's bits for a driver prove that trip-svc has never mentioned them. */
bool filter_lacks_driver(redis_value bits);
