/* A city's settings, which geo-svc keeps and the other daemons work by. */
#pragma once

#include "api/schema.h"

enum { CITY_ID_MAX = 40, SEARCH_RADIUS_MAX_M = 50000, GRAB_SIZE_MAX = 50 };

/* In the currency's minor unit. */
struct tariff {
    int64_t base;
    int64_t per_km;
    int64_t per_minute;
    int64_t minimum;
};

enum dispatch_mode { DISPATCH_DIRECT, DISPATCH_GRAB };

struct dispatch_rules {
    int mode;
    int64_t offer_s;
    int64_t search_s;
    int64_t radius_m;
    int64_t max_radius_m;
    int64_t grab_size;
    int64_t no_show_s;
    int64_t silence_s;
};

extern const struct schema tariff_schema;
extern const struct schema dispatch_rules_schema;
