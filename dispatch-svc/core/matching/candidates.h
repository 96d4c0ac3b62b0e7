/* Works out which of a trip's candidates could take it now, and at what cost. */
#pragma once

#include "core/matching/waiting_trip.h"

/* `cars` are the round's by their index, each where it will be when its driver answers. Also sets
 * the trip's `pause_s`. */
void waiting_trip_cost_candidates(struct waiting_trip *trip, const struct car *const *cars,
                                  struct travel_model *travel);

/* Fits the trip into one car's stops, and returns whether it can go there. The cost includes what
 * the driver's record and their wait add to it. */
bool waiting_trip_fit(const struct waiting_trip *trip, const struct new_trip *new_trip,
                      const struct car *car, struct insertion *insertion);

/* Whether the car's driver wants the trip, at that place among their stops. */
bool waiting_trip_is_wanted(const struct waiting_trip *trip, const struct car *car,
                            const struct insertion *insertion, struct travel_model *travel);
