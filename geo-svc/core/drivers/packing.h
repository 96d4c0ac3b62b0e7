/* Writes and reads little-endian integers and points. Each function moves its cursor past the bytes
 * that it has handled. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "api/domain/fix.h"
#include "base/point.h"

static inline void integer_put(char **at, int64_t value, size_t size)
{
    uint64_t little = htole64(value);
    *at = mempcpy(*at, &little, size);
}

/* More than four bytes are read in two halves. Copying six into one word would go through the
 * stack, and stall the processor when it reads that word back. */
static inline int64_t integer_take(const char **at, size_t size)
{
    uint32_t low = 0, high = 0;
    size_t low_size = size < sizeof low ? size : sizeof low;
    memcpy(&low, *at, low_size);
    memcpy(&high, *at + low_size, size - low_size);
    *at += size;
    return (int64_t)((uint64_t)le32toh(high) << 32 | le32toh(low));
}

static inline void point_put(char **at, struct point point)
{
    integer_put(at, lround(point.lat * STEPS_PER_DEGREE), DEGREES_SIZE);
    integer_put(at, lround(point.lon * STEPS_PER_DEGREE), DEGREES_SIZE);
}

/* A point in steps of STEPS_PER_DEGREE. */
struct packed_point {
    int32_t lat, lon;
};

static inline struct packed_point packed_point_take(const char **at)
{
    int32_t lat = (int32_t)integer_take(at, DEGREES_SIZE);
    return (struct packed_point){ lat, (int32_t)integer_take(at, DEGREES_SIZE) };
}

static inline struct point point_unpacked(struct packed_point point)
{
    return (struct point){ (double)point.lat / STEPS_PER_DEGREE,
                           (double)point.lon / STEPS_PER_DEGREE };
}

static inline struct point point_take(const char **at)
{
    return point_unpacked(packed_point_take(at));
}
