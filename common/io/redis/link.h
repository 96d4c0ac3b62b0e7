/* A connection to one Redis server, which reconnects by itself. Only common/io includes this. */
#pragma once

#include <hiredis/hiredis.h>
#include <stdbool.h>

#include "base/settings.h"

extern const struct setting redis_settings[];

enum { NODES_MAX = 1000 };

struct redis_link {
    void (*on_up)(struct redis_link *link);
    void (*on_reply)(struct redis_link *link, redisReply *reply); /* it must free the reply */
    /* This is also called after each failed attempt to connect. */
    void (*on_down)(struct redis_link *link, const char *cause);
    const char *host; /* interned, so that hosts compare as pointers */
    int port;

    bool is_wanted, is_connecting, up, has_unsent;
    uint64_t connection; /* numbers the latest connection; no number is used twice */
    redisContext *context;
    struct event *readable, *writable, *retry;
    char *fault;
};

/* Gives one of the addresses in the settings. Returns false if `index` is past the last. */
bool redis_seed(size_t index, const char **host, int *port);

/* A link connects, and connects again, for as long as it is wanted. */
void redis_link_want(struct redis_link *link, bool is_wanted);

/* Appending queues bytes of the protocol, and flushing sends them. A flush may find the link dead,
 * and so call `on_down` before it returns. */
void redis_link_append(struct redis_link *link, const char *bytes, size_t length);
void redis_link_flush(struct redis_link *link);

/* Whether a reply to HELLO comes from a replica that is not part of a cluster. Such a server will
 * neither take a write nor say which server does. */
bool redis_hello_is_of_replica(const redisReply *hello);

/* Closes the connection, calls `on_down`, and tries again shortly if the link is still wanted. */
void redis_link_drop(struct redis_link *link, const char *cause);
