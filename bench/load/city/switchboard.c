/* Carries each call over a free connection to its daemon, in the order in which they fell due. */
#include "api/json.h"
#include "base/clock.h"
#include "city.h"
#include "link.h"
#include "words.h"

enum { RIDE_CONNECTIONS = 64 };

struct pool {
    struct server server;
    struct line *lines;
    GQueue idle, waiting;
};

struct line {
    struct link link;
    struct pool *pool;
    struct call *call;
    GString *body;
    bool answered;
};

static struct pool geo, dispatch, trip, streams;
static GQueue later;
static int64_t unanswered[CALL_KINDS];

static struct pool *pool_for(const struct call *call)
{
    if (call->on_event)
        return &streams;
    if (call->kind == CALL_REPORT || call->kind == CALL_SEARCH)
        return &geo;
    return call->kind == CALL_QUOTE || call->kind == CALL_BOOK ? &dispatch : &trip;
}

static void line_answer(struct line *line, int status)
{
    if (line->answered)
        return;
    line->answered = true;
    unanswered[line->call->kind]--;
    ledger_add_call(line->call->kind, line->call->due_us, status);
}

static void line_tell_events(struct line *line)
{
    for (char *end; (end = strstr(line->body->str, "\n\n"));) {
        *end = '\0';
        const char *data = strstr(line->body->str, "data: ");
        if (data) {
            line_answer(line, line->link.parser.status_code);
            line->call->on_event(line->call->context, data + strlen("data: "));
        }
        g_string_erase(line->body, 0, end + 2 - line->body->str);
    }
}

static void line_on_body(struct link *link, const char *bytes, size_t length)
{
    struct line *line = (struct line *)link;
    g_string_append_len(line->body, bytes, (gssize)length);
    if (line->call->on_event)
        line_tell_events(line);
}

/* A stream has a connection, and so a handshake, of its own. */
static void line_on_reply(struct link *link, int status)
{
    struct line *line = (struct line *)link;
    line_answer(line, status);
    g_autofree struct call *call = g_steal_pointer(&line->call);
    if (call->on_reply)
        call->on_reply(call->context, status / 100 == 2 ? line->body->str : NULL);
    link->closing |= line->pool == &streams;
    g_queue_push_tail(&line->pool->idle, line);
}

static void line_send(struct line *line, struct call *call)
{
    g_autoptr(GString) request = g_steal_pointer(&call->request);
    line->call = call;
    line->answered = false;
    g_string_truncate(line->body, 0);
    link_connect(&line->link, &line->pool->server, 1, 0);
    link_send(&line->link, request);
}

/* Each line connects when it is first used. */
static void pool_open(struct pool *pool, const char *setting, const char *url, int64_t size)
{
    pool->server = server_find(setting, url);
    pool->lines = g_new(struct line, size);
    for (struct line *line = pool->lines; line < pool->lines + size; line++) {
        *line = (struct line){ { line_on_body, line_on_reply }, pool, .body = g_string_new("") };
        g_queue_push_tail(&pool->idle, line);
    }
}

void switchboard_open(void)
{
    links_open();
    pool_open(&geo, "geo-url", settings.geo_url, settings.connections);
    pool_open(&dispatch, "dispatch-url", settings.dispatch_url, RIDE_CONNECTIONS);
    pool_open(&trip, "trip-url", settings.trip_url, RIDE_CONNECTIONS);
    pool_open(&streams, "trip-url", settings.trip_url,
              settings.streams + settings.rides * RIDE_MAX_S);
    words_open(geo.server.host, settings.secret);
}

void switchboard_place(struct call call)
{
    unanswered[call.kind]++;
    g_queue_push_tail(call.due_us > clock_steady_us() ? &later : &pool_for(&call)->waiting,
                      g_memdup2(&call, sizeof call));
}

void switchboard_turn(void)
{
    for (struct call *call;
         (call = g_queue_peek_head(&later)) && call->due_us <= clock_steady_us();)
        g_queue_push_tail(&pool_for(call)->waiting, g_queue_pop_head(&later));
    struct pool *const pools[] = { &dispatch, &trip, &streams, &geo };
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++)
        while (pools[i]->waiting.length > 0 && pools[i]->idle.length > 0)
            line_send(g_queue_pop_head(&pools[i]->idle), g_queue_pop_head(&pools[i]->waiting));
    links_poll();
}

int64_t switchboard_unanswered(enum call_kind kind)
{
    return unanswered[kind];
}

GString *get_word(const char *path, const char *headers)
{
    GString *request = g_string_new("");
    g_string_printf(request, "GET %s%s\r\n", path, headers);
    return request;
}

GString *post_word(const char *path, const char *headers, const json_t *body)
{
    g_autofree char *text = body ? json_text(body) : g_strdup("{}");
    g_autofree char *key = g_uuid_string_random();
    GString *request = g_string_new("");
    g_string_printf(request, "POST %s%sIdempotency-Key: %s\r\nContent-Length: %zu\r\n\r\n%s", path,
                    headers, key, strlen(text), text);
    return request;
}
