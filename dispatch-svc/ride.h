/* A ride as a rider describes it, and its price. */
#pragma once

#include "api/city.h"
#include "api/vehicle.h"
#include "io/request.h"

struct ride_input {
    struct point pickup, dropoff;
    int product;
    int64_t seats;
    int vehicle_class;
    unsigned features;
    const char *quote_id, *rider_id, *note;
};

extern const struct schema quote_schema, ride_request_schema;

struct price {
    int64_t amount;
    const char *currency;
    int64_t distance_m, duration_s;
};

/* The part of a city's settings that dispatch-svc works by. */
struct city {
    const char *id, *currency;
    struct tariff tariff;
    struct dispatch_rules dispatch;
};

typedef struct next (*city_step)(struct request *request, const struct city *city);

/* Checks what the schema cannot, then finds the pickup's city, which lasts as long as the request.
 * Uses the request's state. */
struct next await_city(struct request *request, city_step then);

/* The caller, or the person whom an operator is acting for. */
const char *ride_rider(const struct request *request);

struct needs ride_needs(const struct ride_input *ride);
struct price ride_price(const struct ride_input *ride, const struct city *city);

/* {product, pickup, dropoff, needs}: everything that the price depends on. */
json_t *ride_json(const struct ride_input *ride);

/* {fare, distance_m, duration_s} */
json_t *price_json(const struct price *price);
