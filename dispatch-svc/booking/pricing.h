/* Checks a ride against its city and prices it. Quotes and bookings both begin here. */
#pragma once

#include "booking/ride.h"

/* A ride that has been checked and priced. It lasts as long as the request. */
struct priced_ride {
    struct city_settings city;
    json_t *price;        /* as price_json() makes it */
    json_t *time;         /* {pickup_at, pickup_local}, if the rider gave one */
    int64_t starts_at_ms; /* that time, or else now */
    bool is_for_later;    /* it is so far ahead that its search need not start yet */
    const char *rank;     /* the taxi rank or airport whose queue serves the pickup, if any */
};

typedef struct next (*priced_ride_step)(struct request *request, const struct priced_ride *priced);

/* Checks what the schema cannot, finds the pickup's city, and prices the ride, or takes the price
 * from its quote. It replies itself if the ride is refused. It overwrites the request's state. */
struct next await_priced_ride(struct request *request, priced_ride_step then);
