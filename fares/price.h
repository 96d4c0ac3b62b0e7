/* The price of a booking: the terms that a city and its zones give a journey, and the fare on them.
 */
#pragma once

#include "api/domain/city.h"
#include "api/domain/zone.h"

struct journey {
    int product, vehicle_class;
    int64_t seats, distance_m, duration_s;
    double surge;
    struct list pickup_zones, dropoff_zones; /* of struct zone_terms */
    bool ends_in_city;
    const char *rank; /* the zone whose queue serves the pickup, if any */
};

/* Returns a new object: {fare, surge, pricing, distance_m, duration_s}, with the terms of `pool` or
 * `delivery` for a shared product, and the bounds of `bidding` where drivers bid. Its `billing` has
 * the tariff and the surcharges, which the trip keeps so that later changes do not reach it. */
json_t *price_json(const struct city_settings *city, const struct journey *journey);

/* Makes the rider's own amount the whole fare of a price that has `bidding`. */
void price_set_by_rider(json_t *price, int64_t amount);
