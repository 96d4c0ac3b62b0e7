/* A connection to Redis that keeps itself connected. For io/ only. */
#pragma once

#include <hiredis/hiredis.h>
#include <stdbool.h>

struct redis_link {
    void (*on_up)(void);
    void (*on_reply)(redisReply *reply); /* which it must free */
    void (*on_down)(const char *cause);  /* also after each failed attempt to connect */

    bool up;
    redisContext *context;
    struct event *readable, *writable, *retry;
    char *fault;
};

void redis_link_start(struct redis_link *link);

/* Queues bytes of the protocol. A flush sends them at once, and may find the link dead. */
void redis_link_append(struct redis_link *link, const char *bytes, size_t length);
void redis_link_flush(struct redis_link *link);

void redis_link_drop(struct redis_link *link, const char *cause);
