/* A driver's record in Redis: their last fix, followed by their state. This is the one definition
 * of its layout, for geo-svc and the Redis module alike. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "api/domain/fix.h"
#include "api/domain/vehicle.h"
#include "core/drivers/packing.h"

/* A packed fix is its time, its arrival, its point, and two bytes that the heading shares with the
 * accuracy. */
enum {
    FIX_POINT_OFFSET = 2 * TIME_SIZE,
    FIX_SIZE = FIX_POINT_OFFSET + 2 * DEGREES_SIZE + READING_SIZE,
};

/* A packed state is a byte of flags, the version, and the kind of vehicle. The kind is a byte that
 * the class shares with what is carried, a byte of seats, and two bytes of features. */
enum {
    STATE_VERSION_OFFSET = 1,
    KIND_SIZE = 4,
    STATE_SIZE = STATE_VERSION_OFFSET + TIME_SIZE + KIND_SIZE,
    RECORD_SIZE = FIX_SIZE + STATE_SIZE,
};

/* The layout has room for this many classes of vehicle, and as many products. */
enum { KINDS_MAX = 16 };

/* Every time or version that can be packed is less than this. */
#define PACKED_TIME_END (INT64_C(1) << 8 * TIME_SIZE)

enum { NO_HEADING = 0xffff, NO_SPEED = 0xffff };

struct fix {
    int64_t at_ms; /* when it was taken, by the server's clock as nearly as is known */
    int64_t arrived_ms;
    struct point point;
    uint16_t heading_deg;
    uint16_t accuracy_m; /* 0 if unknown; a record keeps it rounded up to a square number */
    uint16_t speed_cmps; /* kept only in trails; NO_SPEED if unknown */
};

enum driver_flag {
    DRIVER_SETTLED = 1,   /* the state agrees with home's; until then, each report checks there */
    DRIVER_AVAILABLE = 2, /* online, not suspended, and able to take one more trip */
    DRIVER_HAS_WORK = 4,  /* has offers or trips, which go out with each reply */
    DRIVER_OFFERED = 8,   /* holds an offer */
    DRIVER_RESERVED = 16, /* may hold no further offer */
    DRIVER_FLAGS_END = 32,
};

/* What trip-svc says of a driver. A higher version replaces a lower one. */
struct driver_state {
    uint8_t flags;
    int64_t version;
    uint8_t class;
    uint8_t seats;
    uint16_t features;
    uint8_t carrying; /* one of carried_kinds, and 0 for an empty car */
};

struct record {
    struct fix fix;
    struct driver_state state;
    const char *area; /* set only by the functions that say so */
};

/* The state of a driver whom trip-svc has never mentioned: available, in the default vehicle. */
extern const struct driver_state default_state;

/* Rounds a point to the ten-millionth of a degree, as storing it will. */
struct point point_as_stored(struct point point);

void fix_pack(const struct fix *fix, char bytes[static FIX_SIZE]);
void fix_unpack(const char bytes[static FIX_SIZE], struct fix *fix);
void state_pack(const struct driver_state *state, char bytes[static STATE_SIZE]);
void state_unpack(const char bytes[static STATE_SIZE], struct driver_state *state);

struct packed_point fix_packed_point(const char bytes[static FIX_SIZE]);

/* Whether the point is on the Earth, and whether the flags are all known ones. The other members
 * may have any value that fits. */
bool fix_is_valid(const char bytes[static FIX_SIZE]);
bool state_is_valid(const char bytes[static STATE_SIZE]);

/* Returns false if the bytes are not a record. */
bool record_unpack(const char *bytes, size_t length, struct record *record);

static inline struct vehicle state_vehicle(const struct driver_state *state)
{
    return (struct vehicle){ state->class, state->seats, state->features };
}

/* Whether the driver is available and has no offer and no trip, settled or not. */
bool state_is_idle(const struct driver_state *state);

/* Returns the earlier of when the fix was taken and when it was received. */
int64_t fix_freshness_ms(const struct fix *fix);
bool fix_is_fresh(const struct fix *fix, int64_t fresh_since_ms);

/* Whether a stored fix stays in the place of one that was taken at `at_ms`. */
bool stored_fix_outranks(const struct fix *stored, int64_t at_ms, int64_t now_ms);
