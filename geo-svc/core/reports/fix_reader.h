/* Reads the fixes of a location report from its JSON text. This is the one request body that
 * jansson does not read, because building its tree would cost more than all the rest of the
 * report. */
#pragma once

#include <stddef.h>

#include "base/arena.h"
#include "core/drivers/record.h"

enum fix_field { FIX_LAT, FIX_LON, FIX_AT, FIX_ACCURACY, FIX_SPEED, FIX_HEADING, FIX_FIELDS };

struct fix_field_rule {
    const char *name;
    const char *demand; /* what to tell a client who got it wrong */
    double min, max;
};
extern const struct fix_field_rule fix_field_rules[FIX_FIELDS];

/* A fix as the phone gave it. */
struct given_fix {
    double values[FIX_FIELDS]; /* NaN for those that are absent; FIX_AT is in Unix milliseconds */
    unsigned wrong;            /* a bit for each field */
    bool is_object;
};

/* Returns the fix's date, clamped so that it fits an integer, or `otherwise_ms` if it has none. */
static inline int64_t given_fix_at_ms(const struct given_fix *fix, int64_t otherwise_ms)
{
    double at_ms = fix->values[FIX_AT];
    return isnan(at_ms) ? otherwise_ms : llround(CLAMP(at_ms, 0, 1e18));
}

struct fix_listener {
    void (*on_fix)(const struct given_fix *fix, void *context);
    void *context;
    bool is_backlog; /* whether the body is an array; set before the first fix */
};

/* Converts a Unix time that may be in seconds or in milliseconds. */
double fix_time_ms(double number);

/* Calls the listener for each fix. Returns NULL, or the reason why the text is not JSON. */
const char *fixes_read(const char *text, size_t length, struct fix_listener *listener,
                       struct arena *arena);
