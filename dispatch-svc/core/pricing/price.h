/* Everything that goes into a ride's price. */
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

/* {fare, surge, pricing, distance_m, duration_s}, a shared product's terms, the bounds of `bidding`
 * where there is any, and the `billing` from which trip-svc works out the receipt. */
json_t *price_json(const struct city_settings *city, const struct journey *journey);

/* Makes the rider's amount the whole fare of a price that has `bidding`. */
void price_name(json_t *price, int64_t amount);
