/* Accepts connections, and turns away those over the limit at once. */
#include "io/http/server.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/metrics.h"
#include "base/log.h"
#include "io/http/client_socket.h"
#include "io/http/connection.h"
#include "io/process/loop.h"

enum {
    BACKLOG = 8192,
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
    int64_t port;
    struct addrinfo *address;
    struct event *listener;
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
    series_add(server.refused, 1);
}

/* Accepts one connection, and returns whether more may be waiting. */
static bool server_accept(int listener)
{
    int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    /* When descriptors run out, the listener stays readable and the loop would spin. So it is not
     * watched again until the next sweep. */
    if (socket < 0 && errno != EAGAIN && errno != ECONNABORTED)
        event_del(server.listener);
    else if (socket >= 0 && (int64_t)connections_count() >= settings.max_connections)
        server_refuse(socket);
    else if (socket >= 0)
        connection_open(socket);
    return socket >= 0;
}

static void server_on_acceptable(evutil_socket_t listener, short events, void *context)
{
    for (int i = 0; i < ACCEPTS_PER_TURN && server_accept(listener); i++)
        continue;
}

static void server_on_sweep(evutil_socket_t unused, short events, void *context)
{
    connections_sweep();
    series_set(server.open, (double)connections_count());
    if (server.listener)
        event_add(server.listener, NULL);
}

/* Raises the limit on open files as far as is allowed, and fits the limit on connections to it. */
static void descriptors_claim(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int64_t usable = (int64_t)(limit.rlim_max - MIN(limit.rlim_max / 2, SPARE_DESCRIPTORS));
    settings.max_connections = MIN(settings.max_connections, usable);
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
    g_autofree char *service = g_strdup_printf("%" G_GINT64_FORMAT, port);
    server.name = g_strdup_printf("%s %s %s", g_get_host_name(), settings.address, service);
    server.port = port;
    client_sockets_start();
    descriptors_claim();

    struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
    if (getaddrinfo(settings.address, service, &hints, &server.address) != 0)
        settings_refuse("listen", "must be an IPv4 or IPv6 address");
}

/* TCP_NODELAY is set on the listener, because accepted sockets inherit it. */
void server_listen(void)
{
    const struct addrinfo *address = server.address;
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(listener, BACKLOG) != 0) {
        log_error("cannot_listen", "address", settings.address, "port", LOG_NUMBER(server.port),
                  "cause", g_strerror(errno));
        _exit(EXIT_FAILURE); /* exit() would race the threads that are connecting */
    }

    server.listener =
        event_new(loop_base(), listener, EV_READ | EV_PERSIST, server_on_acceptable, NULL);
    event_add(server.listener, NULL);
    timer_repeat(SWEEP_MS, server_on_sweep, NULL);
    log_info("listening", "address", settings.address, "port", LOG_NUMBER(server.port),
             "max_connections", LOG_NUMBER(settings.max_connections));
}

const char *server_name(void)
{
    return server.name;
}

/* Clients that are already in the kernel's backlog are accepted, since closing would reset them. */
void server_drain(void)
{
    if (!server.listener)
        return;
    int listener = event_get_fd(server.listener);
    for (int i = 0; i < BACKLOG && server_accept(listener); i++)
        continue;
    g_clear_pointer(&server.listener, event_free);
    close(listener);
    connections_drain();
}
