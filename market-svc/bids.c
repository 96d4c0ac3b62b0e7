/* The way of a bid into its batch. */
#include "base/clock.h"
#include "base/formats/timestamp.h"
#include "cache.h"
#include "inputs.h"
#include "io/postgres/batch.h"
#include "routes.h"

/* An end is final, and the price falls only when a leader is suspended, so a fresh copy is safe to
 * refuse by. Past its end, only PostgreSQL knows whether a late bid has kept the auction open. */
static enum problem auction_refusal(const json_t *auction, int64_t amount)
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
    static const struct batching bids = { "market.bids_place", 512, .lists_callers = true,
                                          .on_committed = changes_follow };
    const struct bid_input *bid = input;
    enum problem refusal = auction_refusal(cache_for_shedding(request, bid->id), bid->amount);
    if (refusal)
        return reply_problem(request, refusal, NULL);
    return await_batch(request, &bids, bid->id,
                       json_pack("{s:I}", "amount", (json_int_t)bid->amount), reply_row);
}
