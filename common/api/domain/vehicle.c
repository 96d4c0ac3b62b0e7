/* The vehicle vocabulary and its schemas. */
#include "api/domain/vehicle.h"

const char *const vehicle_classes[] = {
    "standard", "comfort", "premium", "van", "motorbike", NULL
};
const char *const vehicle_features[] = { "wheelchair",    "child_seat", "pets", "bike_rack",
                                         "large_luggage", "electric",   NULL };

const struct vehicle default_vehicle = { .class = CLASS_DEFAULT, .seats = SEATS_DEFAULT };

static const struct field vehicle_fields[] = {
    FIELD(struct vehicle, class, .optional = true, .fallback = CLASS_DEFAULT,
          .choices = vehicle_classes),
    DEFAULTED(struct vehicle, seats, SEATS_DEFAULT, 1, SEATS_MAX),
    FIELD(struct vehicle, features, .optional = true, .choices = vehicle_features),
    FIELD(struct vehicle, description, .optional = true, .max = 100),
    FIELD(struct vehicle, plate, .optional = true, .max = 32),
};
const struct schema vehicle_schema = SCHEMA(struct vehicle, vehicle_fields);

static const struct field needs_fields[] = {
    FIELD(struct needs, classes, .optional = true, .choices = vehicle_classes),
    FIELD(struct needs, seats, .optional = true, .fallback = 1, .min = 1, .max = SEATS_MAX),
    FIELD(struct needs, features, .optional = true, .choices = vehicle_features),
};
const struct schema needs_schema = SCHEMA(struct needs, needs_fields);
