/* Watches over a trip that a driver holds but need not be driving to yet: their next trip, or a
 * ride booked ahead. */
#pragma once

#include "core/matching/waiting_trip.h"

/* Sets the trip's `verdict`, once its candidates have their costs and the round's offers are
 * chosen. `is_taken` says, by index, which cars those offers go to. */
void held_trip_review(struct waiting_trip *trip, const struct car *cars, const int *is_taken,
                      struct travel_model *travel);
