/* Checks what must hold of any accepted fix, whichever format it came in. */
#pragma once

#include "core/drivers/record.h"
#include "fuzz.h"

static inline void check_is_plausible(const struct fix *fix)
{
    const int64_t minute_ms = 60 * 1000;
    ASSERT(point_is_valid(fix->point) && (fix->point.lat != 0 || fix->point.lon != 0));
    ASSERT(fix->at_ms <= FUZZ_NOW_MS + 5 * minute_ms);
    ASSERT(fix->at_ms >= FUZZ_NOW_MS - 7 * 24 * 60 * minute_ms);
    ASSERT(fix->heading_deg < 360 || fix->heading_deg == NO_HEADING);

    char bytes[RECORD_SIZE];
    struct record stored;
    fix_pack(fix, bytes);
    state_pack(&default_state, bytes + FIX_SIZE);
    ASSERT(record_unpack(bytes, sizeof bytes, &stored));
    ASSERT(stored.fix.point.lat == fix->point.lat && stored.fix.point.lon == fix->point.lon);
    ASSERT(stored.fix.at_ms == fix->at_ms && stored.fix.heading_deg == fix->heading_deg);
}
