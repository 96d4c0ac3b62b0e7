/* A client's non-blocking socket, plain or with TLS. It has a deadline, and buffers for what cannot
 * be read or sent yet. */
#pragma once

#include <stdint.h>

#include "io/sockets/tls.h"

/* How long a client may take over one request or message, over reading what it is sent, and over
 * closing after the server has. And how much may wait for a client that is sent things unasked. */
enum {
    CLIENT_READING_MS = 10 * 1000,
    CLIENT_WRITING_MS = 10 * 1000,
    CLIENT_LINGERING_MS = 2000,
    CLIENT_BEHIND_MAX = 256 * 1024,
};

struct client_socket;

/* What the owner of a socket does. Each of these may close it. */
struct client_owner {
    /* There may be something to read or to flush, or the socket has broken. */
    void (*on_ready)(struct client_socket *client);
    void (*on_deadline)(struct client_socket *client);
    /* The daemon is stopping, and `is_leaving` has been set. */
    void (*on_drain)(struct client_socket *client);
    bool is_lasting; /* its clients stay for hours, and are sent away gradually */
};

struct client_socket {
    const struct client_owner *owner;
    GString *unread; /* pipelined bytes that came before their turn, or NULL */
    GString *unsent; /* bytes that the client has been too slow to take, or NULL */
    bool broken;
    bool is_leaving;
    bool is_public; /* it came to the driver port, and has TLS */

    /* The rest belongs to client_socket.c. */
    uint8_t watched; /* the epoll events that it is registered for */
    int descriptor;
    unsigned index;
    struct poller *poller;
    struct tls tls;
};

void client_sockets_start(void);

/* Prepares for public sockets, whose reads are gathered for up to these times. */
void client_sockets_start_public(int64_t gather_ms, int64_t lasting_gather_ms);

void client_socket_open(struct client_socket *client, int descriptor, bool is_public,
                        const struct client_owner *owner);
void client_socket_close(struct client_socket *client);

/* Gives an open socket to another owner. `from` is then unused. */
void client_socket_move(struct client_socket *to, struct client_socket *from,
                        const struct client_owner *owner);

/* Has the owner close the socket now. */
void client_socket_drop(struct client_socket *client);

/* The time is by the steady clock. INT64_MAX means never. */
void client_socket_set_deadline(const struct client_socket *client, int64_t at_ms);

/* Returns the bytes that were put back by client_socket_unread(), or else those that have arrived.
 * All sockets share one buffer, so they are valid only until the next read of any. The end of the
 * stream sets `broken`, but never together with bytes. */
const char *client_socket_read(struct client_socket *client, size_t *length);
void client_socket_unread(struct client_socket *client, const char *bytes, size_t length);

/* Takes the place of a read while a reply is awaited. It notices a hang-up, and saves a limited
 * amount of whatever the client sends ahead. */
void client_socket_hold(struct client_socket *client);

/* Goes back to reading, starting with the bytes that were saved. */
void client_socket_resume(struct client_socket *client);

/* Sends what the kernel will take now, and keeps the rest for client_socket_flush(). */
void client_socket_write(struct client_socket *client, const GString *bytes);
void client_socket_flush(struct client_socket *client);

/* Shuts the sending side, once all has been sent. Closing a socket that has unread bytes would
 * reset the connection, and might destroy what was last written. */
void client_socket_finish(struct client_socket *client);

size_t client_sockets_count(void);
size_t client_sockets_count_public(void);

/* Tells the owners of the sockets that are past their deadline. */
void client_sockets_sweep(void);

/* Asks all clients to leave. */
void client_sockets_drain(void);

/* Asks up to `most` phones to leave: the clients that are public or lasting. Returns how many
 * phones there were to ask, up to that number. */
size_t client_sockets_shed(size_t most);
