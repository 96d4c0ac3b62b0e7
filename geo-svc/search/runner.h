/* Runs searches for the nearest drivers against Redis, several side by side. core/search/search.c
 * decides which cells each one reads. */
#pragma once

#include "core/search/search.h"
#include "io/request.h"

/* `is_partial` says that a shard which may have had nearer drivers is down, or has just lost its
 * data. */
typedef struct next (*found_step)(struct request *request, struct search *const *searches,
                                  size_t count, bool is_partial);

/* Uses the request's state. `terms` must last as long as the request. */
struct next await_searches(struct request *request, const struct search_terms *terms, size_t count,
                           found_step then);
