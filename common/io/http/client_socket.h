/* A client's socket: bytes in, bytes out, and a bound on what waits in either direction. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct client_socket {
    int descriptor;
    uint32_t watched;
    void (*on_ready)(void *context);
    void *context;
    GString *unread; /* arrived before its turn */
    GString *unsent; /* the client is not reading fast enough */
    bool broken;
};

void client_sockets_start(void);

/* `on_ready` is called when there may be something to read or to flush, or the wire has broken. */
void client_socket_open(struct client_socket *client, int descriptor, void (*on_ready)(void *),
                        void *context);
void client_socket_close(struct client_socket *client);

/* What was put back, or else what the socket has; valid until the next read of any wire.
 * The end of the stream breaks the wire. */
const char *client_socket_read(struct client_socket *client, size_t *length);
void client_socket_unread(struct client_socket *client, const char *bytes, size_t length);

/* While a reply is awaited: notices a hang-up, and holds a little of what follows. */
void client_socket_hold(struct client_socket *client);

/* Goes back to reading, beginning with what was held. */
void client_socket_resume(struct client_socket *client);

void client_socket_write(struct client_socket *client, const GString *bytes);
void client_socket_flush(struct client_socket *client);
