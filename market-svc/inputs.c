/* The fields of market-svc's routes, with their defaults and limits. */
#include "inputs.h"

#include "api/paging.h"
#include "provider.h"

/* An id of the wrong shape is no error: it just finds nothing. The dearest order still costs less
 * than 2^53, which JSON readers hold exactly. */
enum { ID_MAX = 1024, TITLE_MAX = 200, QUANTITY_MAX = 1000, STOCK_MAX = 1000000000 };
enum { DAY_S = 86400, HOLD_MAX_S = 30 * DAY_S };
#define PRICE_MAX 1e12

#define ID_FIELD(type) FIELD(type, id, .max = ID_MAX)
#define FILTER(type, member) FIELD(type, member, .optional = true, .max = ID_MAX)
#define STATUS_FILTER(type, names) \
    FIELD(type, status, .optional = true, .fallback = NO_CHOICE, .choices = (names))

static const struct field id_fields[] = { ID_FIELD(struct id_input) };
const struct schema id_schema = SCHEMA(struct id_input, id_fields);

/* A sale with one ticket type may give that one's fields as its own. */
struct sale_input {
    const char *id, *name, *title, *currency;
    int64_t stock, price, voucher_amount, voucher_days, per_buyer_limit, hold_s;
    struct instant opens_at, closes_at;
    struct list ticket_types;
};

#define TICKET_FIELDS(...)                                              \
    FIELD(struct sale_input, stock, .max = STOCK_MAX, __VA_ARGS__),     \
        FIELD(struct sale_input, price, .max = PRICE_MAX, __VA_ARGS__), \
        DEFAULTED(struct sale_input, voucher_amount, 0, 0, PRICE_MAX),  \
        DEFAULTED(struct sale_input, voucher_days, 90, 1, 3650)

static const struct field ticket_type_fields[] = {
    FIELD(struct sale_input, id, .max = 40, .check = slug_check),
    FIELD(struct sale_input, name, .optional = true, .max = TITLE_MAX),
    TICKET_FIELDS(),
};
static const struct schema ticket_type_schema = SCHEMA(struct sale_input, ticket_type_fields);

#define SALE_FIELDS                                                                             \
    TICKET_FIELDS(.optional = true),                                                            \
        FIELD(struct sale_input, ticket_types, .optional = true, .schema = &ticket_type_schema, \
              .max = 50),                                                                       \
        DEFAULTED(struct sale_input, per_buyer_limit, 1, 1, STOCK_MAX),                         \
        DEFAULTED(struct sale_input, hold_s, 600, 1, HOLD_MAX_S),                               \
        FIELD(struct sale_input, opens_at, .optional = true),                                   \
        FIELD(struct sale_input, closes_at, .optional = true)

static const struct field sale_fields[] = {
    FIELD(struct sale_input, title, .max = TITLE_MAX),
    FIELD(struct sale_input, currency, .max = 64, .check = currency_check),
    SALE_FIELDS,
};
const struct schema sale_schema = SCHEMA(struct sale_input, sale_fields);

static const struct field sale_edit_fields[] = {
    ID_FIELD(struct sale_input),
    FIELD(struct sale_input, title, .optional = true, .min = 1, .max = TITLE_MAX),
    SALE_FIELDS,
};
const struct schema sale_edit_schema = SCHEMA(struct sale_input, sale_edit_fields);

static const struct field order_fields[] = {
    ID_FIELD(struct order_input),
    DEFAULTED(struct order_input, quantity, 1, 1, QUANTITY_MAX),
    FIELD(struct order_input, ticket_type, .optional = true, .min = 1, .max = 40),
};
const struct schema order_schema = SCHEMA(struct order_input, order_fields);

struct auction_input {
    const char *id, *title, *currency;
    int64_t opening_price, increment, reserve, extend_s, hold_s;
    struct instant opens_at, closes_at;
};

#define AUCTION_FIELDS(...)                                                      \
    FIELD(struct auction_input, title, .min = 1, .max = TITLE_MAX, __VA_ARGS__), \
        FIELD(struct auction_input, opens_at, .optional = true),                 \
        FIELD(struct auction_input, closes_at, __VA_ARGS__),                     \
        DEFAULTED(struct auction_input, extend_s, 0, 0, DAY_S)

static const struct field auction_fields[] = {
    AUCTION_FIELDS(),
    FIELD(struct auction_input, currency, .max = 64, .check = currency_check),
    FIELD(struct auction_input, opening_price, .max = PRICE_MAX),
    FIELD(struct auction_input, increment, .min = 1, .max = PRICE_MAX),
    DEFAULTED(struct auction_input, reserve, 0, 0, PRICE_MAX),
    DEFAULTED(struct auction_input, hold_s, 3600, 1, HOLD_MAX_S),
};
const struct schema auction_schema = SCHEMA(struct auction_input, auction_fields);

static const struct field auction_edit_fields[] = {
    ID_FIELD(struct auction_input),
    AUCTION_FIELDS(.optional = true),
};
const struct schema auction_edit_schema = SCHEMA(struct auction_input, auction_edit_fields);

static const struct field bid_fields[] = {
    ID_FIELD(struct bid_input),
    FIELD(struct bid_input, amount, .min = 1, .max = QUANTITY_MAX * PRICE_MAX),
};
const struct schema bid_schema = SCHEMA(struct bid_input, bid_fields);

static const struct field payment_fields[] = {
    FIELD(struct payment_input, order_id, .optional = true, .min = 1, .max = ID_MAX),
    FIELD(struct payment_input, trip_id, .optional = true, .min = 1, .max = ID_MAX),
    FIELD(struct payment_input, provider, .optional = true, .choices = provider_names),
};
const struct schema payment_schema = SCHEMA(struct payment_input, payment_fields);

struct receipt_input {
    const char *id, *reference, *code;
};

static const struct field confirm_fields[] = {
    ID_FIELD(struct receipt_input),
    FIELD(struct receipt_input, reference, .optional = true, .max = TITLE_MAX),
};
const struct schema confirm_schema = SCHEMA(struct receipt_input, confirm_fields);

static const struct field check_in_fields[] = { FIELD(struct receipt_input, code, .max = 64) };
const struct schema check_in_schema = SCHEMA(struct receipt_input, check_in_fields);

struct erase_input {
    const char *person_id;
    bool write_off, leave_unsettled;
};

static const struct field erase_fields[] = {
    FIELD(struct erase_input, person_id, .max = PERSON_ID_MAX),
    FIELD(struct erase_input, write_off, .optional = true),
    FIELD(struct erase_input, leave_unsettled, .optional = true),
};
const struct schema erase_schema = SCHEMA(struct erase_input, erase_fields);

struct list_input {
    const char *id, *after;
    int64_t limit;
    int status;
    bool mine;
    const char *sale_id, *auction_id, *order_id, *trip_id, *payment_id;
    const char *buyer_id, *merchant_id, *payer_id;
};

#define NEWEST_FIRST PAGE_FIELDS(struct list_input, .check = id_cursor_check)

static const struct field sale_list_fields[] = { NEWEST_FIRST };
const struct schema sale_list_schema = SCHEMA(struct list_input, sale_list_fields);

static const char *const order_statuses[] = { "queued",   "refused", "held", "paid",
                                              "canceled", "expired", NULL };
static const struct field order_list_fields[] = {
    NEWEST_FIRST,
    STATUS_FILTER(struct list_input, order_statuses),
    FILTER(struct list_input, sale_id),
    FILTER(struct list_input, auction_id),
    FILTER(struct list_input, buyer_id),
};
const struct schema order_list_schema = SCHEMA(struct list_input, order_list_fields);

static const char *const auction_statuses[] = { "scheduled", "open", "closed", "canceled", NULL };
static const struct field auction_list_fields[] = {
    NEWEST_FIRST,
    STATUS_FILTER(struct list_input, auction_statuses),
    FILTER(struct list_input, merchant_id),
};
const struct schema auction_list_schema = SCHEMA(struct list_input, auction_list_fields);

static const struct field bid_list_fields[] = {
    ID_FIELD(struct list_input),
    PAGE_FIELDS(struct list_input, .check = number_cursor_check),
    FIELD(struct list_input, mine, .optional = true),
};
const struct schema bid_list_schema = SCHEMA(struct list_input, bid_list_fields);

static const char *const payment_statuses[] = { "pending",  "failed",      "paid", "unclaimed",
                                                "refunded", "written_off", NULL };
static const struct field payment_list_fields[] = {
    NEWEST_FIRST,
    STATUS_FILTER(struct list_input, payment_statuses),
    FILTER(struct list_input, order_id),
    FILTER(struct list_input, trip_id),
    FILTER(struct list_input, payer_id),
};
const struct schema payment_list_schema = SCHEMA(struct list_input, payment_list_fields);

static const struct field ledger_fields[] = {
    PAGE_FIELDS(struct list_input, .check = number_cursor_check),
    FILTER(struct list_input, payment_id),
};
const struct schema ledger_schema = SCHEMA(struct list_input, ledger_fields);
