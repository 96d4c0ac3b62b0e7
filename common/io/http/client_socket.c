/* Reads and writes clients' sockets with plain recv() and send(). An idle socket holds no buffer,
 * and a client that keeps up never needs one, so each connection costs little memory. */
#include "io/http/client_socket.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/assertion.h"
#include "io/process/loop.h"

enum { READ_MAX = 64 * 1024, HELD_MAX = 16 * 1024, TURN_MAX = 256 };

/* Clients are watched by an epoll of their own, which the loop sees as one descriptor, and only
 * TURN_MAX are served in each turn. Otherwise a flood of them would make the turn long, and the
 * stores' answers would have to wait for its end. */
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

static void socket_watch(struct client_socket *client, uint32_t events)
{
    if (events != client->watched)
        epoll_ctl(clients.poller, EPOLL_CTL_MOD, client->descriptor,
                  &(struct epoll_event){ events, { client } });
    client->watched = events;
}

static void clients_on_ready(evutil_socket_t poller, short events, void *unused)
{
    clients.count = epoll_wait(poller, clients.ready, TURN_MAX, 0);
    for (int next = 0; next < clients.count; next++) {
        struct client_socket *client = clients.ready[next].data.ptr;
        if (!client)
            continue;
        client->broken |= (clients.ready[next].events & EPOLLERR) != 0;
        socket_watch(client, client->watched & ~EPOLLOUT);
        client->on_ready(client->context);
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

void client_socket_open(struct client_socket *client, int descriptor, void (*on_ready)(void *),
                        void *context)
{
    *client = (struct client_socket){ descriptor, EPOLLIN, on_ready, context };
    epoll_ctl(clients.poller, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){ EPOLLIN, { client } });
}

void client_socket_close(struct client_socket *client)
{
    for (int i = 0; i < clients.count; i++)
        if (clients.ready[i].data.ptr == client)
            clients.ready[i].data.ptr = NULL;
    text_clear(&client->unread);
    text_clear(&client->unsent);
    close(client->descriptor);
}

static size_t socket_receive(struct client_socket *client, size_t most)
{
    ssize_t received = recv(client->descriptor, scratch, most, 0);
    client->broken |= received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR);
    return MAX(received, 0);
}

const char *client_socket_read(struct client_socket *client, size_t *length)
{
    *length = client->unread ? client->unread->len : socket_receive(client, READ_MAX);
    if (client->unread)
        memcpy(scratch, client->unread->str, *length);
    text_clear(&client->unread);
    return scratch;
}

void client_socket_unread(struct client_socket *client, const char *bytes, size_t length)
{
    text_append(&client->unread, bytes, length);
}

void client_socket_hold(struct client_socket *client)
{
    if (client->unread && client->unread->len >= HELD_MAX)
        socket_watch(client, client->watched & ~EPOLLIN);
    else
        client_socket_unread(client, scratch, socket_receive(client, HELD_MAX));
}

/* Asking for EPOLLOUT brings a callback on the next turn. Waiting until then keeps one client's
 * pipelined requests from starving the others. */
void client_socket_resume(struct client_socket *client)
{
    if (client->unread)
        socket_watch(client, EPOLLIN | EPOLLOUT);
}

static size_t socket_send(struct client_socket *client, const GString *bytes)
{
    ssize_t sent = send(client->descriptor, bytes->str, bytes->len, MSG_NOSIGNAL);
    client->broken |= sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent < (ssize_t)bytes->len)
        socket_watch(client, client->watched | EPOLLOUT);
    return MAX(sent, 0);
}

void client_socket_write(struct client_socket *client, const GString *bytes)
{
    size_t sent = client->unsent ? 0 : socket_send(client, bytes);
    text_append(&client->unsent, bytes->str + sent, bytes->len - sent);
}

void client_socket_flush(struct client_socket *client)
{
    if (client->unsent &&
        g_string_erase(client->unsent, 0, (gssize)socket_send(client, client->unsent))->len == 0)
        text_clear(&client->unsent);
}
