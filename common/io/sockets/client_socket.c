/* Reads and writes clients' sockets with plain recv() and send(). An idle socket holds no buffer,
 * and a client that keeps up never needs one, so each connection costs little memory. */
#include "io/sockets/client_socket.h"

#include <assert.h>
#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/sockets/poller.h"

enum { READ_MAX = 64 * 1024, HELD_MAX = 16 * 1024, CIPHERED_MAX = 16 * 1024 };

/* A step of a handshake can take a millisecond. Handshakes have a poller of their own with short
 * turns, so that however many there are, the phones that are connected go on being served. */
enum { HANDSHAKE_STEPS_PER_TURN = 16 };

/* The deadlines lie side by side, so that a sweep need not visit every socket. */
struct entry {
    int64_t deadline_ms;
    struct client_socket *client;
};

static struct {
    struct poller *plain, *shaking_hands, *established, *lasting;
    GArray *entries;
    size_t public_count;
    GString *ciphered; /* what TLS has to send */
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

static struct entry *entry_at(unsigned index)
{
    return &g_array_index(clients.entries, struct entry, index);
}

/* Public sockets are edge-triggered, which spares the kernel a second look at each one after it has
 * been read. So whatever may leave something unread must ask to be called again. */
static uint32_t socket_events(const struct client_socket *client)
{
    bool is_read = client->watched & EPOLLIN;
    return client->watched | (client->is_public ? EPOLLET | (is_read ? EPOLLRDHUP : 0) : 0);
}

static void socket_look_again(struct client_socket *client)
{
    if (client->is_public)
        poller_change(client->poller, client->descriptor, socket_events(client), client);
}

static void socket_watch(struct client_socket *client, uint32_t events)
{
    if (events == client->watched)
        return;
    client->watched = events;
    poller_change(client->poller, client->descriptor, socket_events(client), client);
}

static void socket_join(struct client_socket *client)
{
    client->poller = !client->is_public            ? clients.plain
                     : !client->tls.is_established ? clients.shaking_hands
                     : client->owner->is_lasting   ? clients.lasting
                                                   : clients.established;
    poller_add(client->poller, client->descriptor, socket_events(client), client);
}

static void socket_on_ready(void *context, uint32_t events)
{
    struct client_socket *client = context;
    /* A socket that is being read finds its error, or its end, after the bytes that came before. */
    client->broken |= (events & EPOLLERR) && !(client->watched & EPOLLIN);
    if (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR))
        socket_look_again(client);
    socket_watch(client, client->watched & ~EPOLLOUT);
    client->owner->on_ready(client);
}

void client_sockets_start(void)
{
    clients.entries = g_array_new(false, false, sizeof(struct entry));
    clients.plain = poller_new(POLLER_TURN_MAX, 0, socket_on_ready);
}

void client_sockets_start_public(int64_t gather_ms, int64_t lasting_gather_ms)
{
    tls_start();
    clients.ciphered = g_string_new("");
    clients.shaking_hands = poller_new(HANDSHAKE_STEPS_PER_TURN, 0, socket_on_ready);
    clients.established = poller_new(POLLER_TURN_MAX, gather_ms, socket_on_ready);
    clients.lasting = poller_new(POLLER_TURN_MAX, lasting_gather_ms, socket_on_ready);
}

void client_socket_open(struct client_socket *client, int descriptor, bool is_public,
                        const struct client_owner *owner)
{
    *client = (struct client_socket){ owner, .is_public = is_public, .watched = EPOLLIN,
                                      .descriptor = descriptor, .index = clients.entries->len };
    g_array_append_vals(clients.entries, &(struct entry){ INT64_MAX, client }, 1);
    clients.public_count += is_public;
    socket_join(client);
}

void client_socket_close(struct client_socket *client)
{
    entry_at(clients.entries->len - 1)->client->index = client->index;
    g_array_remove_index_fast(clients.entries, client->index);
    clients.public_count -= client->is_public;
    poller_remove(client->poller, client->descriptor, client);
    text_clear(&client->unread);
    text_clear(&client->unsent);
    tls_clear(&client->tls);
    close(client->descriptor);
}

void client_socket_move(struct client_socket *to, struct client_socket *from,
                        const struct client_owner *owner)
{
    poller_remove(from->poller, from->descriptor, from);
    *to = *from;
    to->owner = owner;
    entry_at(to->index)->client = to;
    socket_join(to);
    client_socket_resume(to);
}

void client_socket_drop(struct client_socket *client)
{
    client->broken = true;
    client->owner->on_ready(client);
}

void client_socket_set_deadline(const struct client_socket *client, int64_t at_ms)
{
    entry_at(client->index)->deadline_ms = at_ms;
}

static size_t socket_send(struct client_socket *client, const GString *bytes)
{
    ssize_t sent = send(client->descriptor, bytes->str, bytes->len, MSG_NOSIGNAL);
    client->broken |= sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent < (ssize_t)bytes->len)
        socket_watch(client, client->watched | EPOLLOUT);
    return MAX(sent, 0);
}

static void socket_write(struct client_socket *client, const GString *bytes)
{
    size_t sent = client->unsent || bytes->len == 0 ? 0 : socket_send(client, bytes);
    text_append(&client->unsent, bytes->str + sent, bytes->len - sent);
}

static void socket_write_ciphered(struct client_socket *client)
{
    socket_write(client, clients.ciphered);
    g_string_truncate(clients.ciphered, 0);
}

void client_socket_write(struct client_socket *client, const GString *bytes)
{
    if (!client->is_public) {
        socket_write(client, bytes);
        return;
    }
    tls_write(&client->tls, bytes->str, bytes->len, clients.ciphered);
    socket_write_ciphered(client);
}

void client_socket_flush(struct client_socket *client)
{
    if (client->unsent &&
        g_string_erase(client->unsent, 0, (gssize)socket_send(client, client->unsent))->len == 0)
        text_clear(&client->unsent);
}

void client_socket_finish(struct client_socket *client)
{
    if (client->is_public) {
        tls_finish(&client->tls, clients.ciphered);
        socket_write_ciphered(client);
    }
    shutdown(client->descriptor, SHUT_WR);
}

static size_t socket_receive_into(struct client_socket *client, char *buffer, size_t most)
{
    ssize_t received = recv(client->descriptor, buffer, most, 0);
    client->broken |= received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR);
    if (received == (ssize_t)most)
        socket_look_again(client);
    return MAX(received, 0);
}

static size_t socket_decipher(struct client_socket *client)
{
    static char ciphered[CIPHERED_MAX];
    size_t length =
        client->tls.has_ended ? 0 : socket_receive_into(client, ciphered, sizeof ciphered);
    if (length > 0)
        length = tls_read(&client->tls, ciphered, length, scratch, clients.ciphered);
    if (clients.ciphered->len > 0)
        socket_write_ciphered(client);
    if (client->poller == clients.shaking_hands && client->tls.is_established) {
        poller_remove(client->poller, client->descriptor, client);
        socket_join(client);
    }
    /* The client's last words are read before its end is, which takes another call. */
    if (client->tls.has_ended && length > 0)
        socket_watch(client, client->watched | EPOLLOUT);
    client->broken |= client->tls.has_ended && length == 0;
    return length;
}

static size_t socket_receive(struct client_socket *client, size_t most)
{
    if (client->broken)
        return 0;
    return client->is_public ? socket_decipher(client) : socket_receive_into(client, scratch, most);
}

const char *client_socket_read(struct client_socket *client, size_t *length)
{
    static_assert(HELD_MAX + CIPHERED_MAX + TLS_RECORD_MAX <= READ_MAX, "unread bytes must fit");
    *length = client->unread ? client->unread->len : socket_receive(client, READ_MAX);
    if (!client->unread)
        return scratch;
    memcpy(scratch, client->unread->str, *length);
    if (client->tls.has_ended)
        socket_watch(client, client->watched | EPOLLOUT);
    socket_look_again(client);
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

size_t client_sockets_count(void)
{
    return clients.entries->len;
}

size_t client_sockets_count_public(void)
{
    return clients.public_count;
}

/* These three go backwards, because the last entry takes the place of one that is closed. */

void client_sockets_sweep(void)
{
    int64_t now_ms = clock_steady_ms();
    for (unsigned i = clients.entries->len; i-- > 0;)
        if (entry_at(i)->deadline_ms <= now_ms)
            entry_at(i)->client->owner->on_deadline(entry_at(i)->client);
}

static void socket_dismiss(struct client_socket *client)
{
    client->is_leaving = true;
    client->owner->on_drain(client);
}

void client_sockets_drain(void)
{
    for (unsigned i = clients.entries->len; i-- > 0;)
        if (!entry_at(i)->client->is_leaving)
            socket_dismiss(entry_at(i)->client);
}

size_t client_sockets_shed(size_t most)
{
    size_t count = 0;
    for (unsigned i = clients.entries->len; i-- > 0 && count < most;) {
        struct client_socket *client = entry_at(i)->client;
        if (!client->is_leaving && (client->is_public || client->owner->is_lasting)) {
            socket_dismiss(client);
            count++;
        }
    }
    return count;
}
