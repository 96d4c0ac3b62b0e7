/* Keeps the watchers of auctions up to date. One query at each poll serves every watcher of
 * every auction, and each watcher is sent only the auction's latest state, however many bids
 * there have been. */
#include "auctions/stream.h"

#include "cache/winners.h"
#include "fields.h"
#include "io/http/stream.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"

/* A poll costs about 5 us for each watcher. The interval grows with their number, so that they
 * take no more than a tenth of the event loop's time. */
enum { TICK_MIN_MS = 200, WATCHERS_PER_MS = 20 };

/* The state of one stream, which is what its client has been sent so far. */
struct watcher {
    int64_t version, bid_count;
    int64_t leading_bid; /* the number of the client's own bid, until it has been outbid */
    bool has_begun;
    json_t *update; /* the update that is yet to be sent, shared with the other watchers */
};

static void watcher_clear(void *watcher)
{
    json_decref(((struct watcher *)watcher)->update);
}

static void watcher_notify_if_outbid(struct request *request, const json_t *update)
{
    struct watcher *watcher = request->state;
    int64_t own_bid = json_get_integer(json_object_get(update, "bidders"), request->caller.id);
    if (own_bid > watcher->bid_count && request->caller.role == ROLE_RIDER)
        watcher->leading_bid = own_bid;
    watcher->bid_count = json_get_integer(update, "bid_count");
    /* A bid that was outbid can lead again, if those above it are voided. */
    bool leads = request->caller.role == ROLE_RIDER &&
                 g_strcmp0(json_get_text(update, "leader_id"), request->caller.id) == 0;
    if (leads && !watcher->leading_bid)
        watcher->leading_bid = own_bid ?: watcher->bid_count;
    if (leads || !watcher->leading_bid)
        return;
    json_auto_t *outbid = json_pack("{s:I, s:O}", "number", (json_int_t)watcher->leading_bid,
                                    "price", json_object_get(update, "price"));
    stream_send(request, "outbid", NULL, outbid);
    watcher->leading_bid = 0;
}

/* All watchers share the update's text, unless the auction is over and so has a winner to hide. */
static const char *watcher_text(struct request *request, const json_t *update)
{
    const char *text = json_get_text(update, "text");
    if (!json_get_boolean(update, "over"))
        return text;
    json_auto_t *auction = json_loads(text, 0, NULL);
    return arena_own(&request->arena, winners_hidden_text(auction, &request->caller), g_free);
}

/* Sends an update if it is new to the client, and ends the stream if the auction is over. A
 * client that had already seen the end thus gets a 204, which stops it from reconnecting. */
static struct next watcher_send(struct request *request, const json_t *update)
{
    struct watcher *watcher = request->state;
    int64_t version = json_get_integer(update, "version");
    if (version > watcher->version) {
        watcher_notify_if_outbid(request, update);
        stream_send_text(request, "auction",
                         arena_printf(&request->arena, "%" G_GINT64_FORMAT, version),
                         watcher_text(request, update));
    }
    watcher->version = MAX(version, watcher->version);
    return json_get_boolean(update, "over") ? reply_empty(request) : await_wake(request);
}

static struct next watcher_on_first_update(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    struct watcher *watcher = request->state;
    const json_t *update = row_json(request, row);
    /* A client that reconnects at the present version has already been told if it was outbid. */
    if (watcher->version == json_get_integer(update, "version")) {
        watcher->bid_count = json_get_integer(update, "bid_count");
        if (request->caller.role == ROLE_RIDER &&
            g_strcmp0(json_get_text(update, "leader_id"), request->caller.id) == 0)
            watcher->leading_bid = watcher->bid_count;
    } else {
        watcher->version = 0;
    }
    watcher->has_begun = true;
    return watcher_send(request, update);
}

static struct next watcher_refresh(struct request *request)
{
    struct watcher *watcher = request->state;
    if (!watcher->has_begun)
        return await_pg(request, "market.auction_watch", command_of(request),
                        watcher_on_first_update);
    return watcher_send(request, json_keep(&request->arena, g_steal_pointer(&watcher->update)));
}

static const char *watched_id(const struct request *request)
{
    return ((const struct id_input *)request->input)->id;
}

struct next auction_stream(struct request *request, const void *input)
{
    struct watcher *watcher = request->state = ARENA_NEW(&request->arena, struct watcher, 1);
    arena_own(&request->arena, watcher, watcher_clear);
    const char *seen = http_header(&request->http, HEADER_LAST_EVENT_ID);
    watcher->version = seen ? g_ascii_strtoll(seen, NULL, 10) : 0;
    return stream_open(request, watched_id(request), watcher_refresh);
}

static struct next watchers_on_updates(struct request *request, const struct row *row)
{
    const char *id = NULL;
    json_t *update = NULL;
    json_t *changed = row_json(request, row);
    json_object_foreach (changed, id, update) {
        g_autoptr(GPtrArray) streams = streams_list(id);
        for (unsigned i = 0; i < streams->len; i++) {
            struct watcher *watcher = ((struct request *)streams->pdata[i])->state;
            if (!watcher->has_begun || watcher->version >= json_get_integer(update, "version"))
                continue;
            json_decref(watcher->update);
            watcher->update = json_incref(update);
            stream_wake(streams->pdata[i]);
        }
    }
    return job_done(request);
}

/* For each watched auction, asks what has changed since the version of the watcher who is
 * furthest behind. */
static struct next watchers_run(struct request *request)
{
    g_autoptr(GPtrArray) streams = streams_list(NULL);
    watchers_job.interval_ms = MAX(TICK_MIN_MS, streams->len / WATCHERS_PER_MS);
    json_auto_t *known = json_object();
    for (unsigned i = 0; i < streams->len; i++) {
        const struct watcher *watcher = ((struct request *)streams->pdata[i])->state;
        const json_t *oldest = json_object_get(known, watched_id(streams->pdata[i]));
        if (watcher->has_begun &&
            (!oldest || watcher->version < json_get_integer(oldest, "version")))
            json_object_set_new(known, watched_id(streams->pdata[i]),
                                json_pack("{s:I, s:I}", "version", (json_int_t)watcher->version,
                                          "bid_count", (json_int_t)watcher->bid_count));
    }
    if (json_object_size(known) == 0)
        return job_done(request);
    return await_pg(request, "market.auction_updates_poll", json_incref(known),
                    watchers_on_updates);
}

struct job watchers_job = { "watchers", TICK_MIN_MS, watchers_run };
