/* Packs and unpacks drivers' records. */
#include "core/drivers/record.h"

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
    integer_put(&bytes, fix->at_ms, TIME_SIZE);
    integer_put(&bytes, fix->arrived_ms, TIME_SIZE);
    point_put(&bytes, fix->point);
    int root = MIN((int)ceil(sqrt(fix->accuracy_m)), ACCURACY_ROOT_MAX);
    integer_put(&bytes, (fix->heading_deg & HEADING_MASK) | root << HEADING_BITS, READING_SIZE);
}

void fix_unpack(const char bytes[static FIX_SIZE], struct fix *fix)
{
    fix->at_ms = integer_take(&bytes, TIME_SIZE);
    fix->arrived_ms = integer_take(&bytes, TIME_SIZE);
    fix->point = point_take(&bytes);
    int64_t both = integer_take(&bytes, READING_SIZE);
    int64_t heading_deg = both & HEADING_MASK, root = both >> HEADING_BITS;
    fix->heading_deg = heading_deg == HEADING_MASK ? NO_HEADING : heading_deg;
    fix->accuracy_m = root * root;
}

struct packed_point fix_packed_point(const char bytes[static FIX_SIZE])
{
    bytes += FIX_POINT_OFFSET;
    return packed_point_take(&bytes);
}

bool fix_is_valid(const char bytes[static FIX_SIZE])
{
    return point_is_valid(point_unpacked(fix_packed_point(bytes)));
}

void state_pack(const struct driver_state *state, char bytes[static STATE_SIZE])
{
    integer_put(&bytes, state->flags, 1);
    integer_put(&bytes, state->version, TIME_SIZE);
    integer_put(&bytes, state->class | state->carrying * KINDS_MAX, 1);
    integer_put(&bytes, state->seats, 1);
    integer_put(&bytes, state->features, 2);
}

void state_unpack(const char bytes[static STATE_SIZE], struct driver_state *state)
{
    state->flags = integer_take(&bytes, 1);
    state->version = integer_take(&bytes, TIME_SIZE);
    int64_t both = integer_take(&bytes, 1);
    state->class = both % KINDS_MAX;
    state->carrying = both / KINDS_MAX;
    state->seats = integer_take(&bytes, 1);
    state->features = integer_take(&bytes, 2);
}

bool state_is_valid(const char bytes[static STATE_SIZE])
{
    return integer_take(&bytes, 1) < DRIVER_FLAGS_END;
}

bool record_unpack(const char *bytes, size_t length, struct record *record)
{
    if (length != RECORD_SIZE)
        return false;
    fix_unpack(bytes, &record->fix);
    state_unpack(bytes + FIX_SIZE, &record->state);
    return true;
}

bool state_is_idle(const struct driver_state *state)
{
    return (state->flags & ~DRIVER_SETTLED) == DRIVER_AVAILABLE;
}

int64_t fix_freshness_ms(const struct fix *fix)
{
    return MIN(fix->at_ms, fix->arrived_ms);
}

bool fix_is_fresh(const struct fix *fix, int64_t fresh_since_ms)
{
    return fix_freshness_ms(fix) >= fresh_since_ms;
}

/* A fix that is dated well ahead of the clock outranks no other. Otherwise a single bad date would
 * freeze the driver's position until that time came. */
bool stored_fix_outranks(const struct fix *stored, int64_t at_ms, int64_t now_ms)
{
    return stored->at_ms > at_ms && stored->at_ms <= now_ms + FIX_AHEAD_TRUSTED_MS;
}
