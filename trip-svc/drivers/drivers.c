/* A driver's own settings: whether they are online, and their vehicle. */
#include "api/domain/vehicle.h"
#include "routes.h"
#include "writes.h"

struct driver_input {
    const char *driver_id;
    bool online;
    struct vehicle vehicle;
    json_t *id, *suspended, *offers, *trips, *stops, *stops_version, *rating, *home, *bookings;
};

static const struct field driver_fields[] = { FIELD(struct driver_input, driver_id,
                                                    .max = PERSON_ID_MAX) };
const struct schema driver_schema = SCHEMA(struct driver_input, driver_fields);

static const struct field driver_put_fields[] = {
    FIELD(struct driver_input, online),
    FIELD(struct driver_input, vehicle, .optional = true, .schema = &vehicle_schema),
    /* The rest of what a GET gives may be sent back, and is ignored. */
    FIELD(struct driver_input, id, .optional = true),
    FIELD(struct driver_input, suspended, .optional = true),
    FIELD(struct driver_input, offers, .optional = true),
    FIELD(struct driver_input, trips, .optional = true),
    FIELD(struct driver_input, stops, .optional = true),
    FIELD(struct driver_input, stops_version, .optional = true),
    FIELD(struct driver_input, rating, .optional = true),
    FIELD(struct driver_input, home, .optional = true),
    FIELD(struct driver_input, bookings, .optional = true),
};
const struct schema driver_put_schema = SCHEMA(struct driver_input, driver_put_fields);

struct next driver_put(struct request *request, const void *input)
{
    json_t *command = command_of(request);
    /* A body without a vehicle keeps the one that the driver has. The schema would give the
     * default. */
    if (!json_is_object(json_object_get(request->body, "vehicle")))
        json_object_del(command, "vehicle");
    /* It is ignored, and a home address should travel no further than it must. */
    json_object_del(command, "home");
    return await_pg(request, "trips.driver_put", command, reply_written);
}
