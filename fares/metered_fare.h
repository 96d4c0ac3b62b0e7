/* What a ride costs by the way that was really driven. */
#pragma once

#include "api/json.h"

/* `trip` is {ride, billing, fare_lines}, from trips.fare_basis(). `reading` is what geo-svc made of
 * the trip's trail.
 *
 * Returns a new object. It is empty if the booked fare stands. Otherwise it has the new `lines`,
 * and the `meter` that the receipt shows, which includes `booked_m` if the ride ended early. */
json_t *metered_fare(const json_t *trip, const json_t *reading);
