/* How long a driver's home lasts, and what it means when one is missing or has no state.
 *
 * Such a driver may be new, or their home may have expired or been lost. To tell which, Redis keeps
 * a Bloom filter of every driver whom trip-svc has mentioned. One who is not in it has the first
 * state. Anybody else's has to be asked for. */
#pragma once

#include "store/store.h"

enum {
    HOME_LIFE_S = 7 * 24 * 3600, /* from a report */
    UNVISITED_HOME_LIFE_S = 3600 /* of one that a state has made, until the driver reports */
};

/* Adds a command that puts drivers in the filter. Each is then named by redis_mention(). */
void redis_mentions(struct redis_call *call);
void redis_mention(struct redis_call *call, const char *driver);

/* Adds a command that looks a driver up there. */
void redis_read_mention(struct redis_call *call, const char *driver);

/* Whether its value proves that the driver has the first state. */
bool mention_is_absent(redis_value mention);

/* Whether what home says of the driver, which may be nothing, is what trip-svc would say. */
bool home_is_current(const struct home *home, const char *driver, redis_value mention);

/* For each report, since steady ones never go home. Once a day it lengthens home's life. */
void home_keep(const char *driver, unsigned driver_hash, int64_t now_ms);
