/* Writes a round's choice for one trip in the form that trip-svc takes, with the reasons that the
 * trip's history will show. */
#pragma once

#include "core/matching/waiting_trip.h"

/* Returns the chosen drivers, or a pause if the trip is not yet due, or else NULL. `source` is the
 * least trusted of the round's travel times. */
json_t *proposal_json(const struct waiting_trip *trip, enum travel_source source);
