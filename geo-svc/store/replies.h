/* Decodes Redis's replies for store.c, which alone includes this. A reply is NULL if its shard was
 * down. */
#pragma once

#include "base/arena.h"
#include "core/search/search.h"
#include "io/redis/redis.h"
#include "store/results.h"

#define HOME_KEY_START "geo:home:{"

int64_t number_decode(redis_value reply);

/* Returns false, and leaves the record as it is, if the reply holds none. */
bool record_decode(redis_value reply, struct record *record);

/* These read what the scripts return, and a home as it is stored. */
void fix_outcomes_decode(redis_value reply, struct fix_outcome *outcomes, size_t count);
struct home home_decode(redis_value reply, struct arena *arena);
struct home home_update_decode(redis_value reply);
void home_scan_decode(redis_value reply, struct home_scan *scan, struct arena *arena);
struct epoch epoch_decode(redis_value reply, struct arena *arena);
struct outlook outlook_decode(redis_value reply);

/* Returns a new JSON array of those of the reply's texts that are no longer than `length_max`. */
json_t *names_decode(redis_value reply, size_t length_max);

/* Whether the filter's bits for a driver prove that trip-svc has never mentioned them. */
bool filter_lacks_driver(redis_value bits);

/* Gives the search those parts of a coarse cell that have a vehicle which it wants. */
void coarse_bucket_decode(redis_value fields, struct search *search, struct geohash cell);

/* Notes who is in a fine cell, and gives the search the cell's parts if those hold more. */
void bucket_ids_decode(redis_value ids, struct bucket *bucket, struct search *search,
                       struct geohash cell);

/* Gives the search those drivers' records, and leaves a copy in the bucket if it `copies`. */
void bucket_records_decode(redis_value records, struct bucket *bucket, struct search *search,
                           bool copies);
