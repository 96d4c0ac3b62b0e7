/* Opens a port, and accepts its clients a few at a time. */
#include "io/sockets/listener.h"

#include <errno.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/log.h"
#include "base/settings.h"
#include "io/process/loop.h"

enum { BACKLOG = 8192, PUBLIC_SEND_BUFFER = 32 * 1024 };

/* Accepts one client, and returns whether more may be waiting. */
static bool listener_accept(const struct listener *listener)
{
    int client =
        accept4(event_get_fd(listener->acceptable), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    /* When descriptors run out, the listener stays readable and the loop would spin. */
    if (client < 0 && errno != EAGAIN && errno != ECONNABORTED)
        event_del(listener->acceptable);
    if (client >= 0)
        listener->on_client(client);
    return client >= 0;
}

static void listener_on_acceptable(evutil_socket_t unused, short events, void *context)
{
    const struct listener *listener = context;
    for (int i = 0; i < listener->accepts_per_turn; i++) {
        if (listener->has_room && !listener->has_room()) {
            event_del(listener->acceptable);
            return;
        }
        if (!listener_accept(listener))
            return;
    }
}

void listener_prepare(struct listener *listener, const char *setting)
{
    g_autofree char *service = g_strdup_printf("%" G_GINT64_FORMAT, listener->port);
    struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM };
    if (getaddrinfo(listener->address, service, &hints, &listener->resolved) != 0)
        settings_refuse(setting, "must be an IPv4 or IPv6 address");
}

static void option_set(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

/* Accepted sockets inherit these options. */
static void options_set(const struct listener *listener, int socket)
{
    option_set(socket, SOL_SOCKET, SO_REUSEADDR, true);
    option_set(socket, IPPROTO_TCP, TCP_NODELAY, true);
    if (!listener->is_public)
        return;
    option_set(socket, SOL_SOCKET, SO_REUSEPORT, true);
    option_set(socket, IPPROTO_IPV6, IPV6_V6ONLY, false);
    /* The kernel would otherwise hold megabytes for each phone that has stopped reading. */
    option_set(socket, SOL_SOCKET, SO_SNDBUF, PUBLIC_SEND_BUFFER);
}

void listener_open(struct listener *listener, int64_t max_connections)
{
    const struct addrinfo *address = listener->resolved;
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    options_set(listener, descriptor);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 ||
        listen(descriptor, BACKLOG) != 0) {
        log_error("cannot_listen", "address", listener->address, "port", LOG_NUMBER(listener->port),
                  "cause", g_strerror(errno));
        _exit(EXIT_FAILURE); /* exit() would race the threads that are connecting */
    }
    listener->acceptable =
        event_new(loop_base(), descriptor, EV_READ | EV_PERSIST, listener_on_acceptable, listener);
    listener_resume(listener);
    log_info("listening", "address", listener->address, "port", LOG_NUMBER(listener->port),
             "max_connections", LOG_NUMBER(max_connections));
}

void listener_withdraw(struct listener *listener)
{
    event_del(listener->acceptable);
    shutdown(event_get_fd(listener->acceptable), SHUT_RD);
    listener->is_withdrawn = true;
}

void listener_resume(struct listener *listener)
{
    if (!listener->acceptable)
        return;
    if (listener->is_withdrawn && listen(event_get_fd(listener->acceptable), BACKLOG) != 0)
        return;
    listener->is_withdrawn = false;
    event_add(listener->acceptable, NULL);
}

/* Clients that are already in the kernel's backlog are accepted, since closing would reset them. */
void listener_close(struct listener *listener)
{
    if (!listener->acceptable)
        return;
    for (int i = 0; i < BACKLOG && listener_accept(listener); i++)
        continue;
    int descriptor = event_get_fd(listener->acceptable);
    g_clear_pointer(&listener->acceptable, event_free);
    close(descriptor);
}
