/* Keeps the open streams by topic, and wakes them a few at a time. */
#include "io/http/stream.h"

#include "api/limits/fair_share.h"
#include "api/metrics.h"
#include "io/http/auth.h"
#include "io/http/connection.h"
#include "io/process/loop.h"

enum {
    PER_CALLER_MAX = 20,
    /* This limit leaves the database to other requests too, when every stream is woken at once. */
    REFRESHING_MAX = 64,
    PER_TURN_MAX = 256,
    CHECK_MS = 500,
    CHECKS_PER_HEARTBEAT = 30,
};

struct stream {
    struct request *request;
    request_step refresh;
    const char *topic;
    GList in_topic, in_due;
    enum { REFRESHING, ASLEEP, DUE } state;
    bool woken; /* it was woken during a refresh, so another must follow */
    bool gone;
    /* Marks the end of what the request allocated before its first refresh. */
    struct arena_entry *arena_start;
};

static struct {
    GHashTable *topics; /* a GQueue of streams for each */
    struct caller_usage *callers;
    GQueue due;
    int refreshing;
    struct event *turn;
    bool draining;
    struct series *open;
} streams;

static void stream_stop_refreshing(void)
{
    streams.refreshing--;
    if (streams.due.length > 0)
        timer_start(streams.turn, 0);
}

/* Runs when the request is freed. A stream only ends from its own step, so it counts as
 * refreshing. */
static void stream_forget(void *context)
{
    struct stream *stream = context;
    GQueue *topic = g_hash_table_lookup(streams.topics, stream->topic);
    g_queue_unlink(topic, &stream->in_topic);
    if (topic->length == 0)
        g_hash_table_remove(streams.topics, stream->topic);
    caller_usage_add(streams.callers, &stream->request->caller, -1);
    series_add(streams.open, -1);
    stream_stop_refreshing();
}

static bool stream_is_over(const struct stream *stream)
{
    return stream->gone || streams.draining || !stream->request->owner ||
           auth_recheck(&stream->request->caller, stream->request->route);
}

static void stream_write(struct stream *stream, const char *text)
{
    stream->gone |= !connection_stream(stream->request, "text/event-stream", text);
}

static struct next stream_refresh(struct stream *stream)
{
    stream->state = REFRESHING;
    stream->woken = false;
    return stream->refresh(stream->request);
}

static void streams_on_turn(evutil_socket_t unused, short events, void *context)
{
    for (int i = 0;
         i < PER_TURN_MAX && streams.due.length > 0 && streams.refreshing < REFRESHING_MAX; i++) {
        struct stream *stream = g_queue_pop_head_link(&streams.due)->data;
        streams.refreshing++;
        if (stream_is_over(stream))
            reply_empty(stream->request);
        else
            stream_refresh(stream);
    }
}

void stream_wake(struct request *request)
{
    struct stream *stream = request->stream;
    stream->woken = true;
    if (stream->state != ASLEEP)
        return;
    stream->state = DUE;
    g_queue_push_tail_link(&streams.due, &stream->in_due);
    timer_start(streams.turn, 0);
}

struct next stream_open(struct request *request, const char *topic, request_step refresh)
{
    const struct caller *caller = &request->caller;
    if (caller->role != ROLE_OPERATOR && caller->role != ROLE_SERVICE &&
        caller_usage_count(streams.callers, caller) >= PER_CALLER_MAX)
        return reply_problem(request, PROBLEM_too_many_streams, "The limit is 20.");
    request_add_header(request, "Cache-Control", "no-store");
    request_add_header(request, "X-Accel-Buffering", "no");

    struct stream *stream = ARENA_NEW(&request->arena, struct stream, 1);
    *stream = (struct stream){
        request, refresh, arena_printf(&request->arena, "%s", topic), { stream }, { stream }
    };
    if (!g_hash_table_contains(streams.topics, topic))
        g_hash_table_insert(streams.topics, g_strdup(topic), g_queue_new());
    g_queue_push_tail_link(g_hash_table_lookup(streams.topics, topic), &stream->in_topic);
    caller_usage_add(streams.callers, caller, 1);
    series_add(streams.open, 1);
    streams.refreshing++;
    request->stream = arena_own(&request->arena, stream, stream_forget);
    request->on_hang_up = stream_wake;
    stream->arena_start = arena_mark(&request->arena);
    return stream_refresh(stream);
}

struct next await_wake(struct request *request)
{
    struct stream *stream = request->stream;
    stream_write(stream, "");
    if (stream_is_over(stream))
        return reply_empty(request);

    /* What this refresh allocated is freed, or a long-lived stream would grow without end. */
    arena_rewind(&request->arena, stream->arena_start);
    request->cause = NULL;
    stream->state = ASLEEP;
    stream_stop_refreshing();
    if (stream->woken)
        stream_wake(request);
    return request_wait(request);
}

void stream_send_text(struct request *request, const char *event, const char *id, const char *json)
{
    g_autofree char *text = id ? g_strdup_printf("id: %s\nevent: %s\ndata: %s\n\n", id, event, json)
                               : g_strdup_printf("event: %s\ndata: %s\n\n", event, json);
    stream_write(request->stream, text);
}

void stream_send(struct request *request, const char *event, const char *id, const json_t *data)
{
    g_autofree char *json = json_text(data);
    stream_send_text(request, event, id, json);
}

static void topic_collect(void *name, void *topic, void *requests)
{
    for (GList *link = topic ? ((GQueue *)topic)->head : NULL; link; link = link->next)
        g_ptr_array_add(requests, ((struct stream *)link->data)->request);
}

GPtrArray *streams_list(const char *topic)
{
    GPtrArray *requests = g_ptr_array_new();
    if (topic)
        topic_collect(NULL, g_hash_table_lookup(streams.topics, topic), requests);
    else
        g_hash_table_foreach(streams.topics, topic_collect, requests);
    return requests;
}

void streams_wake(const char *topic)
{
    g_autoptr(GPtrArray) requests = streams_list(topic);
    for (unsigned i = 0; i < requests->len; i++)
        stream_wake(requests->pdata[i]);
}

/* A heartbeat keeps proxies from closing a quiet stream, and finds clients that have vanished. */
static void streams_on_check(evutil_socket_t unused, short events, void *context)
{
    static unsigned checks;
    bool heartbeat = ++checks % CHECKS_PER_HEARTBEAT == 0;
    g_autoptr(GPtrArray) requests = streams_list(NULL);
    for (unsigned i = 0; i < requests->len; i++) {
        struct request *request = requests->pdata[i];
        if (stream_is_over(request->stream))
            stream_wake(request);
        else if (heartbeat && request->stream->state == ASLEEP)
            stream_write(request->stream, ":\n\n");
    }
}

void streams_start(void)
{
    static struct metric open = { "flagfall_streams", METRIC_GAUGE, "Open event streams." };
    streams.topics =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    streams.callers = caller_usage_new();
    streams.turn = evtimer_new(loop_base(), streams_on_turn, NULL);
    streams.open = metric_series(&open);
    timer_repeat(CHECK_MS, streams_on_check, NULL);
}

void streams_drain(void)
{
    streams.draining = true;
    streams_wake(NULL);
}
