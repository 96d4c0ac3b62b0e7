/* An auction's live stream. One query a tick serves every watcher of every auction, and each is
 * sent only how things stand then, however many bids there have been. */
#include "inputs.h"
#include "io/http/stream.h"
#include "routes.h"
#include "winners.h"

/* A tick takes about 5 us a watcher, so this keeps them to a tenth of the loop's time. */
enum { TICK_MIN_MS = 200, WATCHERS_PER_MS = 20 };

/* A stream's state: how far its client has been told. */
struct watcher {
    int64_t version, bid_count;
    int64_t unbeaten; /* the number of its own latest bid, until it is told of a higher one */
    bool has_begun;
    json_t *news; /* not yet told; shared with the other watchers */
};

static void watcher_clear(void *watcher)
{
    json_decref(((struct watcher *)watcher)->news);
}

static void watcher_tell_if_outbid(struct request *request, const json_t *news)
{
    struct watcher *watcher = request->state;
    int64_t own = json_get_integer(json_object_get(news, "bidders"), request->caller.id);
    if (own > watcher->bid_count && request->caller.role == ROLE_RIDER)
        watcher->unbeaten = own;
    watcher->bid_count = json_get_integer(news, "bid_count");
    /* A bid leads again when those above it are voided. */
    bool leads = request->caller.role == ROLE_RIDER &&
                 g_strcmp0(json_get_text(news, "leader_id"), request->caller.id) == 0;
    if (leads && !watcher->unbeaten)
        watcher->unbeaten = own ?: watcher->bid_count;
    if (leads || !watcher->unbeaten)
        return;
    json_auto_t *beaten = json_pack("{s:I, s:O}", "number", (json_int_t)watcher->unbeaten, "price",
                                    json_object_get(news, "price"));
    stream_send(request, "outbid", NULL, beaten);
    watcher->unbeaten = 0;
}

/* Only an auction that is over has a winner to hide. */
static const char *watcher_text(struct request *request, const json_t *news)
{
    const char *text = json_get_text(news, "text");
    if (!json_is_true(json_object_get(news, "over")))
        return text;
    json_auto_t *auction = json_loads(text, 0, NULL);
    return arena_own(&request->arena, winners_hidden_text(auction, &request->caller), g_free);
}

/* To a client that has seen the end already this is a 204, which stops it reconnecting. */
static struct next watcher_tell(struct request *request, const json_t *news)
{
    struct watcher *watcher = request->state;
    int64_t version = json_get_integer(news, "version");
    if (version > watcher->version) {
        watcher_tell_if_outbid(request, news);
        stream_send_text(request, "auction",
                         arena_printf(&request->arena, "%" G_GINT64_FORMAT, version),
                         watcher_text(request, news));
    }
    watcher->version = MAX(version, watcher->version);
    return json_is_true(json_object_get(news, "over")) ? reply_empty(request) : await_wake(request);
}

static struct next watcher_on_first_news(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    struct watcher *watcher = request->state;
    const json_t *news = row_json(request, row);
    /* A client that has missed nothing has been told of any higher bid. */
    if (watcher->version == json_get_integer(news, "version")) {
        watcher->bid_count = json_get_integer(news, "bid_count");
        if (request->caller.role == ROLE_RIDER &&
            g_strcmp0(json_get_text(news, "leader_id"), request->caller.id) == 0)
            watcher->unbeaten = watcher->bid_count;
    } else {
        watcher->version = 0;
    }
    watcher->has_begun = true;
    return watcher_tell(request, news);
}

static struct next watcher_refresh(struct request *request)
{
    struct watcher *watcher = request->state;
    if (!watcher->has_begun)
        return await_pg(request, "market.auction_watch", command_of(request),
                        watcher_on_first_news);
    return watcher_tell(request, json_keep(&request->arena, g_steal_pointer(&watcher->news)));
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

static struct next watchers_on_news(struct request *request, const struct row *row)
{
    const char *id = NULL;
    json_t *news = NULL;
    json_t *changed = row_json(request, row);
    json_object_foreach (changed, id, news) {
        g_autoptr(GPtrArray) streams = streams_list(id);
        for (unsigned i = 0; i < streams->len; i++) {
            struct watcher *watcher = ((struct request *)streams->pdata[i])->state;
            if (!watcher->has_begun || watcher->version >= json_get_integer(news, "version"))
                continue;
            json_decref(watcher->news);
            watcher->news = json_incref(news);
            stream_wake(streams->pdata[i]);
        }
    }
    return job_done(request);
}

/* Asks for what is new to the watcher of each auction who knows least. */
static struct next watchers_run(struct request *request)
{
    g_autoptr(GPtrArray) streams = streams_list(NULL);
    watchers_job.interval_ms = MAX(TICK_MIN_MS, streams->len / WATCHERS_PER_MS);
    json_auto_t *known = json_object();
    for (unsigned i = 0; i < streams->len; i++) {
        const struct watcher *watcher = ((struct request *)streams->pdata[i])->state;
        const json_t *least = json_object_get(known, watched_id(streams->pdata[i]));
        if (watcher->has_begun && (!least || watcher->version < json_get_integer(least, "version")))
            json_object_set_new(known, watched_id(streams->pdata[i]),
                                json_pack("{s:I, s:I}", "version", (json_int_t)watcher->version,
                                          "bid_count", (json_int_t)watcher->bid_count));
    }
    if (json_object_size(known) == 0)
        return job_done(request);
    return await_pg(request, "market.auction_updates_poll", json_incref(known), watchers_on_news);
}

struct job watchers_job = { "watchers", TICK_MIN_MS, watchers_run };
