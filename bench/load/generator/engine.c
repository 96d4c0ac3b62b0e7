/* Sends a workload's requests: as fast as replies come, or on a schedule. */
#include "generator/engine.h"

#include <stdio.h>

#include "base/clock.h"
#include "client/connection.h"
#include "generator/results.h"
#include "generator/settings.h"

enum { LAST_REPLY_WAIT_US = 15 * G_USEC_PER_SEC };

struct sender {
    struct connection connection;
    int64_t number, due_us; /* these describe the request in flight */
    GString *body;          /* its reply so far, if replies are being kept */
    GList in_idle;
};

static struct {
    const struct workload *workload;
    const GArray *servers;
    struct sender *senders;
    GQueue idle; /* first in, first out, so that every connection is used */
    int64_t started_us, sent, in_flight;
} engine;

static void sender_on_body(struct connection *connection, const char *bytes, size_t length)
{
    if (settings.replies)
        g_string_append_len(((struct sender *)connection)->body, bytes, (gssize)length);
}

static void sender_on_reply(struct connection *connection, int status)
{
    struct sender *sender = (struct sender *)connection;
    results_add(status, clock_steady_us() - sender->due_us);
    replies_add(sender->number, status, sender->body);
    g_string_truncate(sender->body, 0);
    engine.in_flight--;
    g_queue_push_tail_link(&engine.idle, &sender->in_idle);
}

static void sender_connect(struct sender *sender)
{
    connection_connect(&sender->connection, &g_array_index(engine.servers, struct server, 0),
                       engine.servers->len, sender - engine.senders);
}

static void sender_send(struct sender *sender, int64_t due_us)
{
    static GString *request;
    request = g_string_truncate(request ? request : g_string_new(""), 0);
    sender->number = settings.first + engine.sent++;
    sender->due_us = due_us;
    engine.workload->write(sender->number, request);
    engine.in_flight++;
    sender_connect(sender);
    connection_send(&sender->connection, request);
}

static bool engine_can_send(void)
{
    int64_t connections_needed = settings.volley - engine.sent % settings.volley;
    return engine.idle.length >= connections_needed && engine.sent < settings.count;
}

/* A request that has to wait for a free connection is still timed from when it was due. Otherwise a
 * slow server would hide its own delays. */
static void engine_send_due(int64_t now_us)
{
    for (int i = 0; i < CONNECTION_EVENTS_MAX && engine_can_send(); i++) {
        int64_t due_us = settings.rate
                             ? engine.started_us + engine.sent * G_USEC_PER_SEC / settings.rate
                             : clock_steady_us();
        if (settings.rate && due_us > now_us)
            return;
        sender_send(g_queue_pop_head_link(&engine.idle)->data, due_us);
    }
}

/* Connects, and waits for the TLS handshake, so that it is over before the clock starts. */
static void sender_open(struct sender *sender)
{
    *sender = (struct sender){ { sender_on_body, sender_on_reply },
                               .body = g_string_new(""),
                               .in_idle = { sender } };
    sender_connect(sender);
    for (int64_t since_us = clock_steady_us(); sender->connection.transport.held;
         connections_poll(1))
        if (clock_steady_us() > since_us + LAST_REPLY_WAIT_US)
            server_fail(sender->connection.transport.server, "agree on TLS with",
                        "it does not answer");
    g_queue_push_tail_link(&engine.idle, &sender->in_idle);
}

void engine_run(const struct workload *workload, const GArray *servers)
{
    engine.workload = workload;
    engine.servers = servers;
    engine.senders = g_new(struct sender, settings.connections);
    connections_open();
    for (int64_t i = 0; i < settings.connections; i++)
        sender_open(&engine.senders[i]);
    results_start();
    engine.started_us = clock_steady_us();
    int64_t ends_us = engine.started_us + (int64_t)(settings.seconds * G_USEC_PER_SEC);

    for (int64_t now_us; (now_us = clock_steady_us()) < ends_us + LAST_REPLY_WAIT_US;) {
        if (now_us < ends_us && engine.sent < settings.count)
            engine_send_due(now_us);
        else if (engine.in_flight == 0)
            break;
        connections_poll(1);
    }
    while (engine.in_flight-- > 0)
        results_add(0, LAST_REPLY_WAIT_US);

    json_auto_t *result = results_finish(engine.sent);
    json_dumpf(result, stdout, JSON_REAL_PRECISION(6));
    puts("");
}
