/* How much of something scarce one caller may hold, so that the others are still served. */
#pragma once

#include "api/token.h"

/* How many of `total` slots the caller may hold at once. A daemon speaks for many people, and so
 * may hold them all. */
int fair_share(const struct caller *caller, int total);

/* Counts what each caller holds. Callers who hold nothing take no memory. */
struct caller_usage *caller_usage_new(void);
int caller_usage_count(struct caller_usage *usage, const struct caller *caller);
void caller_usage_add(struct caller_usage *usage, const struct caller *caller, int change);

/* For a GHashTable whose keys are callers. One id in two roles is two callers. */
unsigned caller_key_hash(const void *caller);
int caller_key_equal(const void *one, const void *other);
