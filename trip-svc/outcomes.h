/* Counts and logs what has happened to trips and offers. */
#pragma once

#include "io/request.h"

/* Makes every series, so that the first of anything shows as a rise. */
void outcomes_start(void);

/* From a committed row's notes: its `steps`, its `offered` trips and its `closed_offers`.
 * A replay under an idempotency key has no notes, and so counts for nothing. */
void outcomes_record(const struct request *request, const json_t *notes);

/* A step whose batch was undone, and which goes again alone. */
void outcomes_note_unbatched(void);
