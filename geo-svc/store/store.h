/* The names of geo-svc's keys, and the scripts that several jobs share. See redis/README.md. */
#pragma once

#include "core/drivers/record.h"
#include "io/redis/redis.h"

#define AREAS_KEY "geo:areas"
#define MENTIONED_KEY "geo:mentioned{0}"

/* Each adds a key as the next argument. `part` is "drivers", "work", "cursor", "outlook" or the
 * like, or a geohash. */
void redis_area_key(struct redis_call *call, const char *area, const char *part);
void redis_home_key(struct redis_call *call, const char *driver);
void redis_trip_end_key(struct redis_call *call, const char *driver);

/* The stand-in for that last one, beside the driver's record, while their home's shard is down. */
void redis_spare_trip_end_key(struct redis_call *call, const char *area, const char *driver);

/* A key that each shard has: `name` is "epoch", "refill" or "wanted", and `shard` is one of
 * redis_shard_tags(). */
void redis_shard_key(struct redis_call *call, const char *name, const char *shard);

/* The driver whose home a key is, in the arena. */
const char *home_key_driver(const char *key, struct arena *arena);

/* redis_connection_of() the driver's home. */
uint64_t home_connection(const char *driver);

/* Starts a script whose keys are an area's drivers, its work and its cursor. */
void redis_area_script(struct redis_call *call, const char *script, const char *area);

/* Copies a packed state and work into the driver's record in an area. */
void redis_settle(struct redis_call *call, const char *area, const char *driver, const char *state,
                  const char *work);

struct home {
    const char *area; /* empty until the driver has reported */
    const char *state;
    const char *work;
    int64_t version; /* of the state; 0 unless trip-svc sent it */
};

/* Copied into the arena. A driver without a home has no state. */
struct home home_read(redis_value value, struct arena *arena);
