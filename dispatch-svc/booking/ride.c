/* The fields that a quote and a ride request accept, with their limits. */
#include "booking/ride.h"

enum { ORDER_ITEMS_MAX = 100 };

struct order_item {
    const char *name;
    int64_t quantity;
};

static const struct field item_fields[] = {
    FIELD(struct order_item, name, .max = 200),
    DEFAULTED(struct order_item, quantity, 1, 1, 1000),
};
static const struct schema item_schema = SCHEMA(struct order_item, item_fields);

static const struct field order_fields[] = {
    FIELD(struct order, merchant_id, .max = PERSON_ID_MAX),
    FIELD(struct order, reference, .optional = true, .max = 200),
    FIELD(struct order, items, .optional = true, .schema = &item_schema, .max = ORDER_ITEMS_MAX),
};
const struct schema order_schema = SCHEMA(struct order, order_fields);

static const struct field passenger_fields[] = {
    FIELD(struct passenger, name, .max = 200),
    FIELD(struct passenger, phone, .optional = true, .max = 40),
};
const struct schema passenger_schema = SCHEMA(struct passenger, passenger_fields);

static const struct field ride_fields[] = {
    FIELD(struct ride_input, pickup, .schema = &point_schema, .unaudited = true),
    FIELD(struct ride_input, dropoff, .schema = &point_schema, .unaudited = true),
    FIELD(struct ride_input, product, .optional = true, .choices = products),
    FIELD(struct ride_input, seats, .optional = true, .fallback = 1, .min = 1, .max = SEATS_MAX),
    FIELD(struct ride_input, vehicle_class, .optional = true, .fallback = NO_CHOICE,
          .choices = vehicle_classes),
    FIELD(struct ride_input, features, .optional = true, .choices = vehicle_features),
    FIELD(struct ride_input, rider_id, .optional = true, .min = 1, .max = PERSON_ID_MAX),
    FIELD(struct ride_input, pickup_at, .optional = true, .min = 1, .max = 64),
    FIELD(struct ride_input, passenger, .optional = true, .schema = &passenger_schema,
          .unaudited = true),
    /* The last six fields are only for a ride request: quote_schema stops before them. */
    DEFAULTED(struct ride_input, price, 0, 1, 1e15),
    FIELD(struct ride_input, pin, .optional = true),
    FIELD(struct ride_input, voucher, .optional = true, .min = 1, .max = 64, .unaudited = true),
    FIELD(struct ride_input, quote_id, .optional = true, .min = 1, .max = 32768),
    FIELD(struct ride_input, note, .optional = true, .max = 500, .unaudited = true),
    FIELD(struct ride_input, order, .optional = true, .schema = &order_schema, .unaudited = true),
};
const struct schema ride_request_schema = SCHEMA(struct ride_input, ride_fields);
const struct schema quote_schema = { ride_fields, G_N_ELEMENTS(ride_fields) - 6,
                                     sizeof(struct ride_input) };

const char *ride_rider_id(const struct request *request)
{
    const struct ride_input *ride = request->input;
    return ride->rider_id ? ride->rider_id : request->caller.id;
}

/* A rider who names no class expects a car. An order may go by anything. */
struct needs ride_needs(const struct ride_input *ride)
{
    unsigned any = (1U << CLASS_COUNT) - 1;
    unsigned usual = ride->product == PRODUCT_DELIVERY ? any : any & ~(1U << CLASS_MOTORBIKE);
    return (struct needs){ ride->vehicle_class == NO_CHOICE ? usual : 1U << ride->vehicle_class,
                           ride->seats, ride->features };
}

json_t *ride_json(const struct ride_input *ride)
{
    struct needs needs = ride_needs(ride);
    return json_pack("{s:s*, s:s, s:o, s:o, s:o}", "pickup_at", ride->pickup_at, "product",
                     products[ride->product], "pickup", json_point(ride->pickup), "dropoff",
                     json_point(ride->dropoff), "needs", schema_write(&needs_schema, &needs));
}
