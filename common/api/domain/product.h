/* What can be booked, and the terms on which a city sells each shared product. */
#pragma once

#include "api/schema.h"

/* Redis stores positions in this list: only ever append to it. */
extern const char *const products[];
enum product { PRODUCT_RIDE, PRODUCT_POOL, PRODUCT_DELIVERY, PRODUCT_COUNT };

/* In one driver's list. */
enum { STOPS_MAX = 24 };

struct pool_terms {
    int64_t wait_s;   /* from the start of the search to the pickup */
    int64_t detour_s; /* in the car, over the direct way */
    int64_t discount_percent;
};

struct delivery_terms {
    int64_t answer_s;    /* for the merchant to accept the order */
    int64_t lead_s;      /* how long before the food is ready the search starts */
    int64_t freshness_s; /* from ready to delivered */
    int64_t orders_max;  /* in one courier's bag */
};

extern const struct schema pool_terms_schema, delivery_terms_schema;
