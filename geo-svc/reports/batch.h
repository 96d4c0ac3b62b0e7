/* Gathers the reports of one turn of the event loop into one call to each shard of Redis. */
#pragma once

#include "store/store.h"

typedef struct next (*stored_step)(struct request *request, const struct fix_outcome *outcome);

/* Stores the caller's fix, which must last until `then` runs. `area` must be interned. The outcome
 * says only what can be believed: on a shard that may have missed changes, no record is settled. */
struct next await_fix_stored(struct request *request, const char *area, const struct fix *fix,
                             stored_step then);

/* Says that another call is about to wake Redis, so any batch that is waiting for more reports may
 * as well share its write. */
void batches_hurry(void);
