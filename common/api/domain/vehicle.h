/* What a vehicle offers and what a ride needs, as every daemon spells them. */
#pragma once

#include "api/schema.h"

enum { SEATS_MAX = 60 };

/* Redis stores positions in these lists: only ever append to them. */
extern const char *const vehicle_classes[];
extern const char *const vehicle_features[];
enum { CLASS_STANDARD, CLASS_COMFORT, CLASS_PREMIUM, CLASS_VAN, CLASS_MOTORBIKE, CLASS_COUNT };

/* A driver who has not said what they drive is taken to have this car, with no features. */
enum { CLASS_DEFAULT = CLASS_STANDARD, SEATS_DEFAULT = 4 };

struct vehicle {
    int class;
    int64_t seats;
    unsigned features;
    const char *description; /* for the rider at the kerb */
    const char *plate;
};

struct needs {
    unsigned classes; /* any of these; none means any at all */
    int64_t seats;
    unsigned features; /* all of these */
};

extern const struct vehicle default_vehicle;

extern const struct schema vehicle_schema;
extern const struct schema needs_schema;

static inline bool vehicle_meets(const struct vehicle *vehicle, const struct needs *needs)
{
    return (!needs->classes || needs->classes & 1U << vehicle->class) &&
           vehicle->seats >= needs->seats &&
           (vehicle->features & needs->features) == needs->features;
}
