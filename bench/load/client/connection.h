/* Keep-alive HTTP connections over plain epoll, each with one request at a time. */
#pragma once

#include <llhttp.h>

#include "client/transport.h"

enum { CONNECTION_EVENTS_MAX = 512 };

/* The owner fills in the first two callbacks, which must not send on the connection, and perhaps
 * the other two. */
struct connection {
    void (*on_body)(struct connection *connection, const char *bytes, size_t length);
    void (*on_reply)(struct connection *connection, int status); /* 0 for a request that got none */
    /* Takes all that follows a reply of 101. */
    void (*on_upgraded_bytes)(struct connection *connection, const char *bytes, size_t length);
    void (*on_closed)(struct connection *connection);
    struct transport transport;
    llhttp_t parser;
    bool awaiting;
    bool is_upgraded;
    bool closing; /* on_reply and on_upgraded_bytes may set it */
};

void connections_open(void);

/* Reads the replies that have come, waiting so long for one. Returns whether more may be ready. */
bool connections_poll(int wait_ms);

/* Connects a closed connection. Sets errno if it fails. */
bool connection_try(struct connection *connection, const struct server *server);

/* Does nothing if it is connected. Otherwise tries each server in turn, starting from `first`, and
 * exits if none accepts. */
void connection_connect(struct connection *connection, const struct server *servers, size_t count,
                        size_t first);

void connection_send(struct connection *connection, const GString *request);

/* No callback may call this. */
void connection_close(struct connection *connection);
