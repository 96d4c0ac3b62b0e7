/* Limits how much of something scarce, such as database connections, one caller may hold, so that
 * the others are still served. */
#pragma once

#include "api/token.h"

/* Returns how many of `total` slots the caller may hold at once. Another daemon calls on behalf of
 * many people, so it may hold them all. */
int fair_share(const struct caller *caller, int total);

/* Counts how many slots each caller holds. A caller who holds none takes no memory. */
struct caller_usage *caller_usage_new(void);
int caller_usage_count(struct caller_usage *usage, const struct caller *caller);
void caller_usage_add(struct caller_usage *usage, const struct caller *caller, int change);

/* These are for a GHashTable whose keys are callers. The same id in two roles is two callers. */
unsigned caller_key_hash(const void *caller);
int caller_key_equal(const void *one, const void *other);
