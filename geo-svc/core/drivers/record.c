/* Packs and unpacks drivers' records. */
#include "core/drivers/record.h"

#include "base/geohash.h"
#include "core/drivers/packing.h"

/* The heading shares two bytes with the square root of the accuracy. */
enum { HEADING_BITS = 9, HEADING_MASK = (1 << HEADING_BITS) - 1, ACCURACY_ROOT_MAX = 127 };

const struct driver_state default_state = { DRIVER_SETTLED | DRIVER_AVAILABLE,
                                            .class = CLASS_DEFAULT, .seats = SEATS_DEFAULT };

struct point point_as_stored(struct point point)
{
    return (struct point){ round(point.lat * STEPS_PER_DEGREE) / STEPS_PER_DEGREE,
                           round(point.lon * STEPS_PER_DEGREE) / STEPS_PER_DEGREE };
}

void fix_pack(const struct fix *fix, char bytes[static FIX_SIZE])
{
    struct geohash_name cell = geohash_name(geohash_encode(fix->point, BUCKET_FINE));
    integer_put(&bytes, fix->at_ms, TIME_SIZE);
    integer_put(&bytes, fix->arrived_ms, TIME_SIZE);
    bytes = mempcpy(bytes, cell.text, BUCKET_FINE);
    point_put(&bytes, fix->point);
    int root = MIN((int)ceil(sqrt(fix->accuracy_m)), ACCURACY_ROOT_MAX);
    integer_put(&bytes, (fix->heading_deg & HEADING_MASK) | root << HEADING_BITS, READING_SIZE);
}

void state_pack(const struct driver_state *state, char bytes[static STATE_SIZE])
{
    integer_put(&bytes, state->flags, 1);
    integer_put(&bytes, state->version, TIME_SIZE);
    integer_put(&bytes, state->class | state->carrying << 4, 1);
    integer_put(&bytes, state->seats, 1);
    integer_put(&bytes, state->features, 2);
}

void vehicle_kind_unpack(const char bytes[static KIND_SIZE], struct driver_state *state)
{
    int64_t both = integer_take(&bytes, 1);
    state->class = both & 0xf;
    state->carrying = both >> 4;
    state->seats = integer_take(&bytes, 1);
    state->features = integer_take(&bytes, 2);
}

void state_unpack(const char bytes[static STATE_SIZE], struct driver_state *state)
{
    state->flags = integer_take(&bytes, 1);
    state->version = integer_take(&bytes, TIME_SIZE);
    vehicle_kind_unpack(bytes, state);
}

bool record_unpack(const char *bytes, size_t length, struct record *record)
{
    if (length != RECORD_SIZE)
        return false;
    record->fix.at_ms = integer_take(&bytes, TIME_SIZE);
    record->fix.arrived_ms = integer_take(&bytes, TIME_SIZE);
    bytes += BUCKET_FINE;
    record->fix.point = point_take(&bytes);
    int64_t both = integer_take(&bytes, READING_SIZE);
    int64_t heading_deg = both & HEADING_MASK, root = both >> HEADING_BITS;
    record->fix.heading_deg = heading_deg == HEADING_MASK ? NO_HEADING : heading_deg;
    record->fix.accuracy_m = root * root;
    state_unpack(bytes, &record->state);
    return true;
}

bool state_is_idle(const struct driver_state *state)
{
    return (state->flags & ~(DRIVER_SETTLED | DRIVER_IN_PART)) == DRIVER_AVAILABLE;
}

bool fix_is_fresh(const struct fix *fix, int64_t fresh_since_ms)
{
    return fix->at_ms >= fresh_since_ms && fix->arrived_ms >= fresh_since_ms;
}
