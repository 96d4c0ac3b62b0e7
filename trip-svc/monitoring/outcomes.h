/* Counts and logs what has happened to trips and offers. */
#pragma once

#include "io/request.h"

/* Creates every series at 0, so that Prometheus sees the first of anything as a rise. */
void outcomes_start(void);

/* Records a committed row's notes: its `steps`, its `offered` trips and its `closed_offers`.
 * A replay under an idempotency key has no notes, and so counts for nothing. */
void outcomes_record(const struct request *request, const json_t *notes);

/* Counts a step whose batch was undone, and which is sent again alone. */
void outcomes_note_unbatched(void);
