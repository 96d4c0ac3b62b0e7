/* Keep-alive HTTP connections over plain epoll, each with one request at a time. */
#pragma once

#include <llhttp.h>

#include "client/transport.h"

enum { CONNECTION_EVENTS_MAX = 512 };

/* The owner fills in the two callbacks, which must not send on the connection. */
struct connection {
    void (*on_body)(struct connection *connection, const char *bytes, size_t length);
    void (*on_reply)(struct connection *connection, int status); /* 0 for a request that got none */
    struct transport transport;
    llhttp_t parser;
    bool awaiting;
    bool closing; /* on_reply may set it */
};

void connections_open(void);

/* Reads the replies that have come, waiting up to a millisecond for one. */
void connections_poll(void);

/* Does nothing if it is connected. Otherwise tries each server in turn, starting from `first`, and
 * exits if none accepts. */
void connection_connect(struct connection *connection, const struct server *servers, size_t count,
                        size_t first);

void connection_send(struct connection *connection, const GString *request);
