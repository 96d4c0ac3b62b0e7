/* Stores a booking that dispatch-svc has priced. */
#include "fares/fare.h"
#include "routes.h"
#include "writes.h"

/* dispatch-svc speaks for the client, whose caller and key it passes on. */
struct booking_input {
    json_t *caller, *idempotency, *ride, *billing;
    const char *rider_id, *city, *voucher;
    struct dispatch_rules dispatch;
};

static const struct field booking_fields[] = {
    FIELD(struct booking_input, caller),
    FIELD(struct booking_input, idempotency, .optional = true),
    FIELD(struct booking_input, ride),
    FIELD(struct booking_input, rider_id, .optional = true, .max = PERSON_ID_MAX),
    FIELD(struct booking_input, city, .max = CITY_ID_MAX),
    FIELD(struct booking_input, billing),
    FIELD(struct booking_input, voucher, .optional = true, .max = 64),
    FIELD(struct booking_input, dispatch, .schema = &dispatch_rules_schema),
};
const struct schema booking_schema = SCHEMA(struct booking_input, booking_fields);
const struct schema replay_schema = { booking_fields, 2, sizeof(struct booking_input) };

/* The trip keeps its fare line by line from the start, so that ending it takes no arithmetic. */
struct next booking_post(struct request *request, const void *input)
{
    const struct booking_input *booking = input;
    json_t *command = schema_write(&booking_schema, booking);
    json_object_set_new(command, "fare_lines",
                        fare_lines_as_quoted(booking->ride, booking->billing));
    return await_pg(request, "trips.trip_create", command, reply_written);
}
