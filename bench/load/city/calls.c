/* Sends each call over a free connection to its daemon, in the order in which the calls fell
 * due. */
#include "city/calls.h"

#include "base/clock.h"
#include "city/settings.h"
#include "client/connection.h"
#include "client/requests.h"

enum { RIDE_CONNECTIONS = 64 };

struct pool {
    struct server server;
    struct client *clients;
    GQueue idle, waiting;
};

/* One of a pool's connections, with the call that it is carrying. */
struct client {
    struct connection connection;
    struct pool *pool;
    struct call *call;
    GString *body;
    bool answered;
};

static struct pool geo, dispatch, trip, streams;
/* The calls that are not yet due. */
static GQueue later;

static struct pool *pool_for(const struct call *call)
{
    if (call->on_event)
        return &streams;
    if (call->kind == CALL_REPORT || call->kind == CALL_SEARCH)
        return &geo;
    return call->kind == CALL_QUOTE || call->kind == CALL_BOOK ? &dispatch : &trip;
}

static void client_answer(struct client *client, int status)
{
    if (client->answered)
        return;
    client->answered = true;
    results_add_answer(client->call->kind, client->call->due_us, status);
}

static void client_deliver_events(struct client *client)
{
    for (char *end; (end = strstr(client->body->str, "\n\n"));) {
        *end = '\0';
        const char *data = strstr(client->body->str, "data: ");
        if (data) {
            client_answer(client, client->connection.parser.status_code);
            client->call->on_event(client->call->context, data + strlen("data: "));
        }
        g_string_erase(client->body, 0, end + 2 - client->body->str);
    }
}

static void client_on_body(struct connection *connection, const char *bytes, size_t length)
{
    struct client *client = (struct client *)connection;
    g_string_append_len(client->body, bytes, (gssize)length);
    if (client->call->on_event)
        client_deliver_events(client);
}

/* A stream's connection is closed after it, so that each stream costs a handshake, as an app's
 * does. */
static void client_on_reply(struct connection *connection, int status)
{
    struct client *client = (struct client *)connection;
    client_answer(client, status);
    g_autofree struct call *call = g_steal_pointer(&client->call);
    if (call->on_reply)
        call->on_reply(call->context, status / 100 == 2 ? client->body->str : NULL);
    connection->closing |= client->pool == &streams;
    g_queue_push_tail(&client->pool->idle, client);
}

static void client_send(struct client *client, struct call *call)
{
    g_autoptr(GString) request = g_steal_pointer(&call->request);
    client->call = call;
    client->answered = false;
    g_string_truncate(client->body, 0);
    connection_connect(&client->connection, &client->pool->server, 1, 0);
    connection_send(&client->connection, request);
}

/* Each of the pool's connections is made when it is first used. */
static void pool_open(struct pool *pool, const char *setting, const char *url, int64_t size)
{
    pool->server = server_find(setting, url);
    pool->clients = g_new(struct client, size);
    for (struct client *client = pool->clients; client < pool->clients + size; client++) {
        *client =
            (struct client){ { client_on_body, client_on_reply }, pool, .body = g_string_new("") };
        g_queue_push_tail(&pool->idle, client);
    }
}

void calls_open(void)
{
    connections_open();
    pool_open(&geo, "geo-url", settings.geo_url, settings.connections);
    pool_open(&dispatch, "dispatch-url", settings.dispatch_url, RIDE_CONNECTIONS);
    pool_open(&trip, "trip-url", settings.trip_url, RIDE_CONNECTIONS);
    pool_open(&streams, "trip-url", settings.trip_url,
              settings.streams + settings.rides * RIDE_MAX_S);
    requests_open(geo.server.host, settings.secret);
}

void calls_place(struct call call)
{
    results_add_placed(call.kind);
    g_queue_push_tail(call.due_us > clock_steady_us() ? &later : &pool_for(&call)->waiting,
                      g_memdup2(&call, sizeof call));
}

void calls_poll(void)
{
    for (struct call *call;
         (call = g_queue_peek_head(&later)) && call->due_us <= clock_steady_us();)
        g_queue_push_tail(&pool_for(call)->waiting, g_queue_pop_head(&later));
    struct pool *const pools[] = { &dispatch, &trip, &streams, &geo };
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++)
        while (pools[i]->waiting.length > 0 && pools[i]->idle.length > 0)
            client_send(g_queue_pop_head(&pools[i]->idle), g_queue_pop_head(&pools[i]->waiting));
    connections_poll(1);
}
