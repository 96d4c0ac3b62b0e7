/* Packs records as little-endian integers, around the fix's geohash in text. */
#include "core/record.h"

#include <endian.h>
#include <string.h>

#include "api/vehicle.h"
#include "base/geohash.h"

enum { TIME_SIZE = 6, DEGREES_SIZE = 4 };
static const double steps_per_degree = 1e7;

const struct driver_state first_state = { DRIVER_SETTLED | DRIVER_AVAILABLE,
                                          .class = CLASS_STANDARD, .seats = 4 };

static void put(char **at, int64_t value, size_t size)
{
    uint64_t little = htole64(value);
    *at = mempcpy(*at, &little, size);
}

static int64_t take(const char **at, size_t size)
{
    uint64_t little = 0;
    memcpy(&little, *at, size);
    *at += size;
    return (int64_t)le64toh(little);
}

struct point point_as_stored(struct point point)
{
    return (struct point){ round(point.lat * steps_per_degree) / steps_per_degree,
                           round(point.lon * steps_per_degree) / steps_per_degree };
}

void fix_pack(const struct fix *fix, char bytes[static FIX_SIZE])
{
    struct geohash_name cell = geohash_name(geohash_encode(fix->point, BUCKET_FINEST));
    put(&bytes, fix->at_ms, TIME_SIZE);
    put(&bytes, fix->arrived_ms, TIME_SIZE);
    bytes = mempcpy(bytes, cell.text, BUCKET_FINEST);
    put(&bytes, lround(fix->point.lat * steps_per_degree), DEGREES_SIZE);
    put(&bytes, lround(fix->point.lon * steps_per_degree), DEGREES_SIZE);
    put(&bytes, fix->heading_deg, 2);
}

void state_pack(const struct driver_state *state, char bytes[static STATE_SIZE])
{
    put(&bytes, state->flags, 1);
    put(&bytes, state->version, TIME_SIZE);
    put(&bytes, state->class | state->carrying << 4, 1);
    put(&bytes, state->seats, 1);
    put(&bytes, state->features, 2);
}

void kind_unpack(const char bytes[static KIND_SIZE], struct driver_state *state)
{
    int64_t both = take(&bytes, 1);
    state->class = both & 0xf;
    state->carrying = both >> 4;
    state->seats = take(&bytes, 1);
    state->features = take(&bytes, 2);
}

bool record_unpack(const char *bytes, size_t length, struct record *record)
{
    if (length != RECORD_SIZE)
        return false;
    record->fix.at_ms = take(&bytes, TIME_SIZE);
    record->fix.arrived_ms = take(&bytes, TIME_SIZE);
    bytes += BUCKET_FINEST;
    record->fix.point.lat = (int32_t)take(&bytes, DEGREES_SIZE) / steps_per_degree;
    record->fix.point.lon = (int32_t)take(&bytes, DEGREES_SIZE) / steps_per_degree;
    record->fix.heading_deg = take(&bytes, 2);

    record->state.flags = take(&bytes, 1);
    record->state.version = take(&bytes, TIME_SIZE);
    kind_unpack(bytes, &record->state);
    return true;
}

bool fix_is_fresh(const struct fix *fix, int64_t fresh_since_ms)
{
    return fix->at_ms >= fresh_since_ms && fix->arrived_ms >= fresh_since_ms;
}
