/* The connection under a link: a WebSocket on a client's socket, which is dropped if its client
 * goes silent, trickles, floods or does not read. */
#pragma once

#include "api/websocket.h"
#include "io/request.h"
#include "io/sockets/client_socket.h"

struct link_socket;

struct link_socket_owner {
    /* A message has come. The text is gone once this returns, and it must only be copied. */
    void (*on_message)(struct link_socket *socket, const char *text, size_t length);
    /* These follow a read that brought messages, the end of the caller's token, and the close. */
    void (*on_read)(struct link_socket *socket);
    void (*on_expiry)(struct link_socket *socket);
    void (*on_closed)(struct link_socket *socket);
};

struct link_socket {
    struct client_socket client; /* first, so that a pointer to it leads to this */
    const struct link_socket_owner *owner;
    bool is_closed;

    /* The rest belongs to link_socket.c. Times are by the steady clock, and 0 if they do not apply.
     */
    bool is_paused, is_pinged, is_finished;
    int waste; /* frames of this second that were no message, or a refused one */
    struct websocket websocket;
    int64_t heard_ms, second_ms, midway_since_ms, behind_since_ms, closing_since_ms, expiry_ms;
};

void link_sockets_start(int64_t silence_ms);

/* Returns why the request is no opening handshake of a link, or NULL. */
const char *link_socket_check(const struct request *request);

/* Answers a request that has passed that check, and takes over its connection. */
struct next reply_link_socket(struct request *request, struct link_socket *socket,
                              const struct link_socket_owner *owner);

/* None of the following calls the owner back, and each does nothing once the socket is closed. */

void link_socket_send(struct link_socket *socket, const char *text, size_t length);

/* Begins the closing handshake. Messages still come until the client has answered it. */
void link_socket_end(struct link_socket *socket, enum websocket_code code, const char *reason);

/* Counts a message that was refused for its rate towards the limit on useless frames. */
void link_socket_count_waste(struct link_socket *socket);

/* Stops or resumes reading, so that the client waits while its messages pile up. */
void link_socket_pause(struct link_socket *socket, bool is_paused);
