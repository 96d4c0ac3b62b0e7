/* The body of a quote or a ride request: the ride as the rider describes it. */
#pragma once

#include "api/domain/city.h"
#include "api/domain/vehicle.h"
#include "io/request.h"

/* What a delivery carries. The reference and the items are the merchant's own, and are only passed
 * along. */
struct order {
    const char *merchant_id, *reference;
    struct list items;
};

/* The person whom the driver should look for, when that is not the rider. A passenger has no
 * account. */
struct passenger {
    const char *name, *phone;
};

struct ride_input {
    struct point pickup, dropoff;
    int product;
    int64_t seats;
    int vehicle_class;
    unsigned features;
    const char *quote_id, *rider_id, *note, *voucher, *pickup_at;
    int64_t price; /* 0 if the rider names none */
    bool pin;
    struct order order;
    struct passenger passenger;
};

extern const struct schema quote_schema, ride_request_schema, order_schema, passenger_schema;

/* Returns the id of the caller, or of the rider for whom an operator is acting. */
const char *ride_rider_id(const struct request *request);

struct needs ride_needs(const struct ride_input *ride);

/* Returns everything that the price depends on: {product, pickup, dropoff, needs, pickup_at}. */
json_t *ride_json(const struct ride_input *ride);
