/* A connection to Redis that keeps itself connected. For io/ only. */
#pragma once

#include <hiredis/hiredis.h>
#include <stdbool.h>

#include "base/settings.h"

extern const struct setting redis_settings[];

enum { NODES_MAX = 1000 };

struct redis_link {
    void (*on_up)(struct redis_link *link);
    void (*on_reply)(struct redis_link *link, redisReply *reply); /* which it must free */
    void (*on_down)(struct redis_link *link,
                    const char *cause); /* also after each failed attempt */
    const char *host;                   /* interned */
    int port;

    bool is_wanted, is_connecting, up, has_unsent;
    uint64_t connection; /* the number of the latest, which no other link shares */
    redisContext *context;
    struct event *readable, *writable, *retry;
    char *fault;
};

/* One of the addresses in the settings. False past the last. */
bool redis_seed(size_t index, const char **host, int *port);

/* A link connects, and connects again, for as long as it is wanted. */
void redis_link_want(struct redis_link *link, bool is_wanted);

/* Queues bytes of the protocol. A flush sends them at once, and may find the link dead. */
void redis_link_append(struct redis_link *link, const char *bytes, size_t length);
void redis_link_flush(struct redis_link *link);

/* Whether a reply to HELLO is from a replica that is no part of a cluster, and so will neither take
 * a write nor say who does. */
bool redis_hello_is_of_replica(const redisReply *hello);

void redis_link_drop(struct redis_link *link, const char *cause);
