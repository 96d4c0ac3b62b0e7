/* Watches over a trip that a driver holds but need not be driving to yet: their next trip, or a
 * ride booked ahead. */
#pragma once

#include "core/matching/waiting_trip.h"

/* Sets the trip's `verdict`, once its candidates have their costs and the round's offers are
 * chosen. A trip that is given up takes the slots of the car that is to replace its holder. */
void held_trip_review(struct waiting_trip *trip, const struct car *const *cars, int *slots_used,
                      struct travel_model *travel);
