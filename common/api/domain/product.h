/* What can be booked, and the terms on which a city sells each shared product. */
#pragma once

#include "api/schema.h"

/* Redis stores indexes into this list, so new names may only be added at its end. */
extern const char *const products[];
enum product { PRODUCT_RIDE, PRODUCT_POOL, PRODUCT_DELIVERY, PRODUCT_COUNT };

/* The most stops that one driver may have ahead of them. */
enum { STOPS_MAX = 24 };

struct pool_terms {
    int64_t wait_s;   /* the longest wait from the start of the search to the pickup */
    int64_t detour_s; /* the most extra time in the car, compared with the direct route */
    int64_t discount_percent;
};

struct delivery_terms {
    int64_t answer_s;    /* how long the merchant has to accept the order */
    int64_t lead_s;      /* how long before the food is ready the search starts */
    int64_t freshness_s; /* the longest time from ready to delivered */
    int64_t orders_max;  /* the most orders that one courier carries at once */
};

extern const struct schema pool_terms_schema, delivery_terms_schema;
