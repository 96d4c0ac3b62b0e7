/* Runs searches for the nearest drivers. Redis's module does each in every area within its reach,
 * and what the areas find is merged here. */
#pragma once

#include "core/search/results.h"
#include "io/request.h"

/* Takes the results of each search. `is_partial` says that a shard which may have had nearer
 * drivers is down, or has just lost its data. */
typedef struct next (*found_step)(struct request *request, const struct search_results *results,
                                  size_t count, bool is_partial);

/* Uses the request's state. `terms` must last as long as the request. */
struct next await_searches(struct request *request, const struct search_terms *terms, size_t count,
                           found_step then);
