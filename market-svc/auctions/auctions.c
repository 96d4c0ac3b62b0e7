/* The inputs of the auction routes, and the auction jobs. The rules are in
 * sql/functions/market/auctions. */
#include "auctions/auctions.h"

#include "fields.h"
#include "writes/write.h"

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
    CURRENCY_FIELD(struct auction_input),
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

struct auction_list_input {
    const char *after, *merchant_id;
    int64_t limit;
    int status;
};

static const char *const auction_statuses[] = { "scheduled", "open", "closed", "canceled", NULL };
static const struct field auction_list_fields[] = {
    NEWEST_FIRST(struct auction_list_input),
    STATUS_FILTER(struct auction_list_input, auction_statuses),
    FILTER(struct auction_list_input, merchant_id),
};
const struct schema auction_list_schema = SCHEMA(struct auction_list_input, auction_list_fields);

static struct next auctions_run(struct request *request)
{
    return await_pg(request, "market.auction_deadline_apply", NULL, write_job_continue);
}

struct job auctions_job = { "auctions", 100, auctions_run };

static struct next suspensions_run(struct request *request)
{
    return await_pg(request, "market.suspensions_enforce", NULL, write_job_continue);
}

struct job suspensions_job = { "suspended_deals", 1000, suspensions_run };
