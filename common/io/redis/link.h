/* A connection to one Redis server, which reconnects by itself. Only common/io includes this. */
#pragma once

#include <glib.h>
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
    bool needs_module; /* if the daemon requires one; a link that only subscribes does not */
    const char *host;  /* interned, so that hosts compare as pointers */
    int port;

    bool is_wanted, is_connecting, up;
    bool was_tried;      /* an attempt to connect has ended, one way or the other */
    uint64_t connection; /* numbers the latest connection; no number is used twice */
    redisContext *context;
    struct event *readable, *writable, *retry;
    GString *unsent; /* the bytes of the protocol that the next flush sends */
    char *fault;
    /* What the last server to be reached here had wrong with the module, or NULL. It is interned.
     */
    const char *module_fault;
    const char *new_module_fault; /* the same, from an attempt that is under way */
};

/* Gives one of the addresses in the settings. Returns false if `index` is past the last. */
bool redis_seed(size_t index, const char **host, int *port);

/* A link connects, and connects again, for as long as it is wanted. */
void redis_link_want(struct redis_link *link, bool is_wanted);

/* Sends what has been appended to `unsent`. It may find the link dead, and so call `on_down` before
 * it returns. */
void redis_link_flush(struct redis_link *link);

/* Whether a reply to HELLO comes from a replica that is not part of a cluster. Such a server will
 * neither take a write nor say which server does. */
bool redis_hello_is_of_replica(const redisReply *hello);

/* Closes the connection, calls `on_down`, and tries again shortly if the link is still wanted. */
void redis_link_drop(struct redis_link *link, const char *cause);
