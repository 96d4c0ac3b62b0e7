/* Refuses a bid that the cache shows must fail, and adds any other to its auction's next batch.
 * sql/functions/market/auctions/bids.sql decides the batch. */
#include "auctions/bids.h"

#include "base/clock.h"
#include "base/formats/timestamp.h"
#include "cache/cache.h"
#include "fields.h"
#include "io/postgres/batch.h"
#include "writes/write.h"

enum { BID_BATCH_MAX = 512 };

struct bid_input {
    const char *id;
    int64_t amount;
};

static const struct field bid_fields[] = {
    ID_FIELD(struct bid_input),
    FIELD(struct bid_input, amount, .min = 1, .max = QUANTITY_MAX * PRICE_MAX),
};
const struct schema bid_schema = SCHEMA(struct bid_input, bid_fields);

struct bid_list_input {
    const char *id, *after;
    int64_t limit;
    bool mine;
};

static const struct field bid_list_fields[] = {
    ID_FIELD(struct bid_list_input),
    PAGE_FIELDS(struct bid_list_input, .check = number_cursor_check),
    FIELD(struct bid_list_input, mine, .optional = true),
};
const struct schema bid_list_schema = SCHEMA(struct bid_list_input, bid_list_fields);

/* Why the cached auction, which may be NULL, shows that a bid must fail. It is safe to refuse by
 * the cache, because an auction that has ended stays so, and its price falls only when a leader
 * is suspended. Past `closes_at` the bid is let through, since only PostgreSQL knows whether a
 * late bid has extended the auction. */
static enum problem cached_refusal(const json_t *auction, int64_t amount)
{
    const char *status = json_get_text(auction, "status");
    if (g_strcmp0(status, "closed") == 0 || g_strcmp0(status, "canceled") == 0)
        return PROBLEM_auction_closed;
    if (g_strcmp0(status, "open") != 0 || amount >= json_get_integer(auction, "minimum_bid"))
        return PROBLEM_none;
    bool is_open =
        strcmp(timestamp_format(clock_wall_ms()).text, json_get_text(auction, "closes_at")) < 0;
    return is_open ? PROBLEM_bid_too_low : PROBLEM_none;
}

struct next bid_place(struct request *request, const void *input)
{
    static const struct batching bids = { "market.bids_place", BID_BATCH_MAX, .lists_callers = true,
                                          .on_committed = write_notes_apply };
    const struct bid_input *bid = input;
    enum problem refusal =
        cached_refusal(cache_item_for_shedding(request, ITEM_AUCTION, bid->id), bid->amount);
    if (refusal)
        return reply_problem(request, refusal, NULL);
    return await_batch(request, &bids, bid->id,
                       json_pack("{s:I}", "amount", (json_int_t)bid->amount), reply_row);
}
