/* The inputs of market-svc's calls, about vouchers and payments. SQL answers them. */
#include "routes.h"

struct market_input {
    json_t *vouchers, *settlements, *caller;
    const char *trip_id;
};

static const struct field market_updates_fields[] = {
    FIELD(struct market_input, vouchers, .optional = true),
    FIELD(struct market_input, settlements, .optional = true),
};
const struct schema market_updates_schema = SCHEMA(struct market_input, market_updates_fields);

static const struct field amount_due_fields[] = {
    FIELD(struct market_input, caller),
    FIELD(struct market_input, trip_id, .max = ID_MAX),
};
const struct schema amount_due_schema = SCHEMA(struct market_input, amount_due_fields);
