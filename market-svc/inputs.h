/* What each of market-svc's routes takes. C looks into these few; the rest only pass through to
 * SQL. */
#pragma once

#include "api/schema.h"

/* Every input of a route with an {id} starts with one. */
struct id_input {
    const char *id;
};

struct order_input {
    const char *id, *ticket_type;
    int64_t quantity;
};

struct bid_input {
    const char *id;
    int64_t amount;
};

struct payment_input {
    const char *order_id, *trip_id;
    int provider;
};

extern const struct schema id_schema, sale_schema, sale_edit_schema, sale_list_schema, order_schema,
    order_list_schema, check_in_schema;
extern const struct schema auction_schema, auction_edit_schema, auction_list_schema, bid_schema,
    bid_list_schema;
extern const struct schema payment_schema, payment_list_schema, confirm_schema, ledger_schema;
extern const struct schema erase_schema;
