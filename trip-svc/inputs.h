/* The inputs that C looks into. The rest only pass through to SQL. */
#pragma once

#include "api/schema.h"

struct trip_input {
    const char *trip_id;
    const char *reason;
    const char *driver_id, *code;
    struct instant ready_at, dropped_off_at;
    int64_t version; /* that the caller saw, or 0 */
    bool as_quoted;
};

struct offer_input {
    const char *offer_id;
    int64_t amount;
};
