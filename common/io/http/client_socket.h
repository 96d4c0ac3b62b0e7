/* A client's non-blocking socket, with buffers for what cannot be read or sent yet. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct client_socket {
    int descriptor;
    /* The epoll events that the socket is registered for. */
    uint32_t watched;
    void (*on_ready)(void *context);
    void *context;
    GString *unread; /* pipelined bytes that came before their turn, or NULL */
    GString *unsent; /* bytes that the client has been too slow to take, or NULL */
    bool broken;
};

void client_sockets_start(void);

/* `on_ready` is called when there may be something to read or to flush, or the socket has
 * broken. */
void client_socket_open(struct client_socket *client, int descriptor, void (*on_ready)(void *),
                        void *context);
void client_socket_close(struct client_socket *client);

/* Returns the bytes that were put back by client_socket_unread(), or else those that have arrived.
 * All sockets share one buffer, so they are valid only until the next read of any. The end of the
 * stream sets `broken`. */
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
