/* Keep-alive HTTP connections over plain epoll, each with one request at a time. */
#pragma once

#include <llhttp.h>

#include "wire.h"

enum { LINK_EVENTS_MAX = 512 };

/* Its owner fills in the callbacks, which must not send. */
struct link {
    void (*on_body)(struct link *link, const char *bytes, size_t length);
    void (*on_reply)(struct link *link, int status); /* 0 for a request that got none */
    struct wire wire;
    llhttp_t parser;
    bool awaiting;
    bool closing; /* on_reply may set it */
};

void links_open(void);

/* Reads what has come, or waits a millisecond. */
void links_poll(void);

/* Unless it is connected: to the first of the servers that takes it, counting round from `first`.
 */
void link_connect(struct link *link, const struct server *servers, size_t count, size_t first);

void link_send(struct link *link, const GString *request);
