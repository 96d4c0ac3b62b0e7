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

static inline int64_t integer_take(const char **at, size_t size)
{
    uint64_t little = 0;
    memcpy(&little, *at, size);
    *at += size;
    return (int64_t)le64toh(little);
}

static inline void point_put(char **at, struct point point)
{
    integer_put(at, lround(point.lat * STEPS_PER_DEGREE), DEGREES_SIZE);
    integer_put(at, lround(point.lon * STEPS_PER_DEGREE), DEGREES_SIZE);
}

static inline struct point point_take(const char **at)
{
    double lat = (int32_t)integer_take(at, DEGREES_SIZE);
    double lon = (int32_t)integer_take(at, DEGREES_SIZE);
    return (struct point){ lat / STEPS_PER_DEGREE, lon / STEPS_PER_DEGREE };
}
