/* What a replay checks at its end: that no trip is left under way, and that the invariants hold. */
#pragma once

#include <jansson.h>

/* Returns the run's trips that are still under way, or NULL if the service will not list them. */
json_t *open_trips_list(void);
void open_trips_cancel(const json_t *trips);

/* Runs `flagfall check`, and returns {result, output}. The result is passed, failed or skipped. */
json_t *invariants_check(void);
