/* Takes the plain port's clients, turns away those over the limit at once, and sweeps all clients'
 * deadlines. */
#include "io/http/server.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "api/metrics.h"
#include "io/http/connection.h"
#include "io/process/loop.h"
#include "io/sockets/listener.h"

enum {
    ACCEPTS_PER_TURN = 256,
    SWEEP_MS = 250,
    SPARE_DESCRIPTORS = 640, /* kept back for connections to stores and other daemons */
};

static struct {
    const char *address;
    int64_t max_connections;
} settings;

const struct setting server_settings[] = {
    SETTING("listen", settings.address, "The IP address to listen on.", .fallback = "127.0.0.1"),
    SETTING("max-connections", settings.max_connections,
            "Connections at once; fewer if the limit on open files is lower.", .fallback = "50000",
            .min = 1, .max = 1e6),
    { 0 },
};

static struct {
    struct listener listener;
    int64_t descriptors; /* that clients may have */
    char *name, *refusal;
    struct series *open, *refused;
} server;

static char *refusal_format(void)
{
    json_auto_t *document = problem_document(PROBLEM_overloaded, "There are too many connections.");
    g_autofree char *body = json_text(document);
    return g_strdup_printf(
        "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/problem+json\r\n"
        "Content-Length: %zu\r\nRetry-After: 1\r\nConnection: close\r\n\r\n%s",
        strlen(body), body);
}

/* Whatever has arrived is discarded first, since closing over unread bytes would reset the
 * connection and lose the reply. */
static void server_refuse(int socket)
{
    recv(socket, NULL, HTTP_HEAD_MAX, MSG_TRUNC);
    send(socket, server.refusal, strlen(server.refusal), MSG_NOSIGNAL);
    close(socket);
    server_count_refusal();
}

static void server_on_client(int socket)
{
    int64_t all = (int64_t)client_sockets_count(), public = (int64_t)client_sockets_count_public();
    if (all - public >= settings.max_connections || all >= server.descriptors)
        server_refuse(socket);
    else
        connection_open(socket, false);
}

static void server_on_sweep(evutil_socket_t unused, short events, void *context)
{
    client_sockets_sweep();
    series_set(server.open, (double)client_sockets_count());
    listener_resume(&server.listener);
}

/* Raises the limit on open files as far as is allowed, and fits the limit on connections to it. */
static void descriptors_claim(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    server.descriptors = (int64_t)(limit.rlim_max - MIN(limit.rlim_max / 2, SPARE_DESCRIPTORS));
    settings.max_connections = MIN(settings.max_connections, server.descriptors);
}

void server_prepare(int64_t port)
{
    static struct metric open = { "flagfall_connections", METRIC_GAUGE,
                                  "Open client connections." };
    static struct metric refused = { "flagfall_connections_refused_total", METRIC_COUNTER,
                                     "Connections turned away at the limit." };
    server.open = metric_series(&open);
    server.refused = metric_series(&refused);
    server.refusal = refusal_format();
    server.name =
        g_strdup_printf("%s %s %" G_GINT64_FORMAT, g_get_host_name(), settings.address, port);
    client_sockets_start();
    descriptors_claim();
    server.listener =
        (struct listener){ settings.address, port, .accepts_per_turn = ACCEPTS_PER_TURN,
                           .on_client = server_on_client };
    listener_prepare(&server.listener, "listen");
}

void server_listen(void)
{
    listener_open(&server.listener, settings.max_connections);
    timer_repeat(SWEEP_MS, server_on_sweep, NULL);
}

int64_t server_descriptors(void)
{
    return server.descriptors;
}

void server_count_refusal(void)
{
    series_add(server.refused, 1);
}

const char *server_name(void)
{
    return server.name;
}

void server_drain(void)
{
    listener_close(&server.listener);
    client_sockets_drain();
}
