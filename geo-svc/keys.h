/* The names of geo-svc's keys, and the scripts that several jobs share. See redis/README.md. */
#pragma once

#include "core/record.h"
#include "io/redis.h"

#define AREAS_KEY "geo:areas"
#define EPOCH_KEY "geo:epoch"

/* Each adds a key as the next argument. `part` is "drivers", "work", "cursor", "outlook" or the
 * like, or a geohash. */
void redis_area_key(struct redis_call *call, const char *area, const char *part);
void redis_home_key(struct redis_call *call, const char *driver);
void redis_trip_end_key(struct redis_call *call, const char *driver);

/* Starts a script whose keys are an area's drivers, its work and its cursor. */
void redis_area_script(struct redis_call *call, const char *script, const char *area);

/* Copies a packed state and work into the driver's record in an area. */
void redis_settle(struct redis_call *call, const char *area, const char *driver, const char *state,
                  const char *work);

struct home {
    const char *area; /* empty until the driver has reported */
    const char *state;
    const char *work;
};

/* Copied into the arena. A driver without a home has no state. */
struct home home_read(redis_value value, struct arena *arena);
