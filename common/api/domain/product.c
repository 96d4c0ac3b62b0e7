/* The products' names, and their terms' defaults and limits. */
#include "api/domain/product.h"

/* Each order takes two stops: its pickup and its drop-off. */
enum { ORDERS_MAX = STOPS_MAX / 2 };

const char *const products[] = { "ride", "pool", "delivery", NULL };

static const struct field pool_terms_fields[] = {
    DEFAULTED(struct pool_terms, wait_s, 300, 1, 3600),
    DEFAULTED(struct pool_terms, detour_s, 180, 0, 3600),
    DEFAULTED(struct pool_terms, discount_percent, 25, 0, 90),
};
const struct schema pool_terms_schema = SCHEMA(struct pool_terms, pool_terms_fields);

static const struct field delivery_terms_fields[] = {
    DEFAULTED(struct delivery_terms, answer_s, 300, 1, 3600),
    DEFAULTED(struct delivery_terms, lead_s, 900, 0, 3600),
    DEFAULTED(struct delivery_terms, freshness_s, 2400, 1, 86400),
    DEFAULTED(struct delivery_terms, orders_max, 3, 1, ORDERS_MAX),
};
const struct schema delivery_terms_schema = SCHEMA(struct delivery_terms, delivery_terms_fields);
