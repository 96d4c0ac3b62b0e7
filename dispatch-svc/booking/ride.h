/* A ride as a rider describes it, and its price. */
#pragma once

#include "api/domain/city.h"
#include "api/domain/vehicle.h"
#include "io/request.h"

/* The shop's own reference and item list, which are only carried along. */
struct order {
    const char *merchant_id, *reference;
    struct list items;
};

/* Who is to be picked up, for the driver. It is never an account. */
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

/* What is known of a ride before it is booked. It lasts as long as the request. */
struct appraisal {
    struct city_settings city;
    json_t *price;     /* see core/price.h */
    json_t *time;      /* {pickup_at, pickup_local}, if the rider gave one */
    bool is_for_later; /* and its search need not start yet */
    const char *rank;  /* the zone whose queue serves it, if any */
};

typedef struct next (*appraisal_step)(struct request *request, const struct appraisal *appraisal);

/* Checks what the schema cannot, finds the pickup's city, and prices the ride, unless its quote has
 * done that. Uses the request's state. */
struct next await_appraisal(struct request *request, appraisal_step then);

/* The caller, or the person whom an operator is acting for. */
const char *ride_rider(const struct request *request);

struct needs ride_needs(const struct ride_input *ride);

/* {product, pickup, dropoff, needs, pickup_at}: everything that the price depends on. */
json_t *ride_json(const struct ride_input *ride);
