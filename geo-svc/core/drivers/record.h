/* A driver's packed record in Redis: the last fix, then the state.
 * redis/geo/prelude.lua reads it too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/point.h"

enum { FIX_SIZE = 28, STATE_SIZE = 11, KIND_SIZE = 4, RECORD_SIZE = FIX_SIZE + STATE_SIZE };
/* Geohash precisions. Only a crowd has finest buckets, each of two by two cells. */
enum { BUCKET_COARSEST = 4, BUCKET_FINE = 6, BUCKET_FINEST = 7, FINEST_CELLS = 4 };
enum { NO_HEADING = 0xffff, NO_SPEED = 0xffff };

struct fix {
    int64_t at_ms; /* when it was taken, by the server's clock as nearly as is known */
    int64_t arrived_ms;
    struct point point;
    uint16_t heading_deg;
    uint16_t accuracy_m; /* 0 if unknown; a record keeps it rounded up to a square */
    uint16_t speed_cmps; /* for trails alone; NO_SPEED if unknown */
};

enum driver_flag {
    DRIVER_SETTLED = 1,   /* the state came from home; until then each report asks there */
    DRIVER_AVAILABLE = 2, /* online, not suspended, and with no trip but shared ones */
    DRIVER_HAS_WORK = 4,  /* offers or trips, which go out with each reply */
    DRIVER_OFFERED = 8,   /* holds an offer */
    DRIVER_RESERVED = 16, /* may hold no further one */
    DRIVER_IN_PART = 32,  /* is in a finest bucket; the scripts alone set this */
};

struct driver_state {
    uint8_t flags;
    int64_t version;
    uint8_t class;
    uint8_t seats;
    uint16_t features;
    uint8_t carrying; /* the product of its shared trips, if it has any; else 0 */
};

struct record {
    struct fix fix;
    struct driver_state state;
    const char *area; /* only where a reader says so */
};

/* Of a driver whom trip-svc has never mentioned. */
extern const struct driver_state default_state;

/* To the ten-millionth of a degree, as it will be stored. */
struct point point_as_stored(struct point point);

void fix_pack(const struct fix *fix, char bytes[static FIX_SIZE]);
void state_pack(const struct driver_state *state, char bytes[static STATE_SIZE]);

/* What the vehicle is and is carrying, which ends a state. */
void vehicle_kind_unpack(const char bytes[static KIND_SIZE], struct driver_state *state);

/* False if the bytes are no record. */
bool record_unpack(const char *bytes, size_t length, struct record *record);

/* Available, with no offer and no trip, whether or not home has been heard from. */
bool state_is_idle(const struct driver_state *state);

/* Both the fix's time and its arrival count. */
bool fix_is_fresh(const struct fix *fix, int64_t fresh_since_ms);
