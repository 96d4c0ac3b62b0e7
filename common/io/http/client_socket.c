/* Plain recv and send. An idle wire holds no buffer, and a quick client never needs one. */
#include "io/http/client_socket.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/assertion.h"
#include "io/process/loop.h"

enum { READ_MAX = 64 * 1024, HELD_MAX = 16 * 1024, TURN_MAX = 256 };

/* Clients are watched through one descriptor on the loop, and served a few each turn. Otherwise a
 * flood of them would make the turn long, and the stores' answers would wait for its end. */
static struct {
    int poller;
    struct epoll_event ready[TURN_MAX];
    int count;
} clients;

static char scratch[READ_MAX];

static void text_clear(GString **text)
{
    if (*text)
        g_string_free(g_steal_pointer(text), true);
}

static void text_append(GString **text, const char *bytes, size_t length)
{
    if (length > 0)
        *text = g_string_append_len(*text ? *text : g_string_new(""), bytes, (gssize)length);
}

static void wire_watch(struct client_socket *wire, uint32_t events)
{
    if (events != wire->watched)
        epoll_ctl(clients.poller, EPOLL_CTL_MOD, wire->socket,
                  &(struct epoll_event){ events, { wire } });
    wire->watched = events;
}

static void clients_on_ready(evutil_socket_t poller, short events, void *unused)
{
    clients.count = epoll_wait(poller, clients.ready, TURN_MAX, 0);
    for (int next = 0; next < clients.count; next++) {
        struct client_socket *wire = clients.ready[next].data.ptr;
        if (!wire)
            continue;
        wire->broken |= (clients.ready[next].events & EPOLLERR) != 0;
        wire_watch(wire, wire->watched & ~EPOLLOUT);
        wire->on_ready(wire->context);
    }
    clients.count = 0;
}

void client_sockets_start(void)
{
    clients.poller = epoll_create1(EPOLL_CLOEXEC);
    ASSERT(clients.poller >= 0);
    event_add(event_new(loop_base(), clients.poller, EV_READ | EV_PERSIST, clients_on_ready, NULL),
              NULL);
}

void client_socket_open(struct client_socket *wire, int socket, void (*on_ready)(void *),
                        void *context)
{
    *wire = (struct client_socket){ socket, EPOLLIN, on_ready, context };
    epoll_ctl(clients.poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){ EPOLLIN, { wire } });
}

void client_socket_close(struct client_socket *wire)
{
    for (int i = 0; i < clients.count; i++)
        if (clients.ready[i].data.ptr == wire)
            clients.ready[i].data.ptr = NULL;
    text_clear(&wire->unread);
    text_clear(&wire->unsent);
    close(wire->socket);
}

static size_t wire_receive(struct client_socket *wire, size_t most)
{
    ssize_t received = recv(wire->socket, scratch, most, 0);
    wire->broken |= received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR);
    return MAX(received, 0);
}

const char *client_socket_read(struct client_socket *wire, size_t *length)
{
    *length = wire->unread ? wire->unread->len : wire_receive(wire, READ_MAX);
    if (wire->unread)
        memcpy(scratch, wire->unread->str, *length);
    text_clear(&wire->unread);
    return scratch;
}

void client_socket_unread(struct client_socket *wire, const char *bytes, size_t length)
{
    text_append(&wire->unread, bytes, length);
}

void client_socket_hold(struct client_socket *wire)
{
    if (wire->unread && wire->unread->len >= HELD_MAX)
        wire_watch(wire, wire->watched & ~EPOLLIN);
    else
        client_socket_unread(wire, scratch, wire_receive(wire, HELD_MAX));
}

/* On the next turn, so that one client's pipeline cannot keep the loop from the others. */
void client_socket_resume(struct client_socket *wire)
{
    if (wire->unread)
        wire_watch(wire, EPOLLIN | EPOLLOUT);
}

static size_t wire_send(struct client_socket *wire, const GString *bytes)
{
    ssize_t sent = send(wire->socket, bytes->str, bytes->len, MSG_NOSIGNAL);
    wire->broken |= sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent < (ssize_t)bytes->len)
        wire_watch(wire, wire->watched | EPOLLOUT);
    return MAX(sent, 0);
}

void client_socket_write(struct client_socket *wire, const GString *bytes)
{
    size_t sent = wire->unsent ? 0 : wire_send(wire, bytes);
    text_append(&wire->unsent, bytes->str + sent, bytes->len - sent);
}

void client_socket_flush(struct client_socket *wire)
{
    if (wire->unsent &&
        g_string_erase(wire->unsent, 0, (gssize)wire_send(wire, wire->unsent))->len == 0)
        text_clear(&wire->unsent);
}
