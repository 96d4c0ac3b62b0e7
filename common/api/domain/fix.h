/* The figures about GPS fixes that both C and the SQL functions need: how a fix may be dated, how
 * near to a place counts as there, how long a trail waits for late fixes, and how one is stored. */
#pragma once

enum {
    /* A fix may be dated this far after its arrival and still be trusted. One that is further ahead
     * is kept as a position, but outranks no other fix and joins no trail. */
    FIX_AHEAD_TRUSTED_MS = 10 * 1000,
    /* A fix that is dated further ahead than this is dropped. So no fix is stored more than this
     * long before its own time, which bounds where a reader of trails has to look. */
    FIX_AHEAD_MAX_MS = 5 * 60 * 1000,
};

/* A pickup or a drop-off is a pin on a map, perhaps inside a station, so a car this near is there.
 */
enum { AT_PLACE_M = 300 };

enum {
    /* A phone that was out of reach may send a trip's fixes for this long after the trip ended. */
    TRAIL_BACKLOG_MS = 3600 * 1000,
    /* How many of a driver's ended trips are remembered for the sake of such a backlog. */
    ENDED_SPANS_MAX = 4,
};

/* The sizes, in bytes, of a packed time in Unix milliseconds, of a latitude or longitude in
 * ten-millionths of a degree, and of an accuracy or speed. All are little-endian. */
enum { TIME_SIZE = 6, DEGREES_SIZE = 4, READING_SIZE = 2, STEPS_PER_DEGREE = 10000000 };

/* Where each member lies within one fix of a trail. Databases hold this layout, so it may never
 * change. */
enum {
    TRAIL_TIME_OFFSET = 0,
    TRAIL_LAT_OFFSET = TRAIL_TIME_OFFSET + TIME_SIZE,
    TRAIL_LON_OFFSET = TRAIL_LAT_OFFSET + DEGREES_SIZE,
    TRAIL_ACCURACY_OFFSET = TRAIL_LON_OFFSET + DEGREES_SIZE,
    TRAIL_SPEED_OFFSET = TRAIL_ACCURACY_OFFSET + READING_SIZE,
    TRAIL_FIX_SIZE = TRAIL_SPEED_OFFSET + READING_SIZE,
};
