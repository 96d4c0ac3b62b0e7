/* The WebSocket protocol (RFC 6455) without I/O: bytes go in and messages come out, and the other
 * way round. It carries text messages only, and has no extensions. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { WEBSOCKET_MESSAGE_MAX = 64 * 1024 };

enum websocket_code {
    WEBSOCKET_NORMAL = 1000,
    WEBSOCKET_GOING_AWAY = 1001,
    WEBSOCKET_POLICY = 1008,
};

/* One end of a connection whose opening handshake is over. It starts zeroed, except that a client
 * sets `is_client`. */
struct websocket {
    bool is_client;
    bool has_sent_close; /* nothing more can be sent */
    bool has_ended;      /* nothing more will be read: the other end has closed, or broken a rule */
    bool has_failed;     /* it has broken a rule */
    uint32_t frames;     /* counts the frames that have come, and may be reset */

    /* The rest belongs to websocket.c. */
    bool is_fragmented;
    int64_t unframed;
    struct wslay_event_context *framer;
};

/* The text does not end with NUL, and is gone once the function returns. It must not call any of
 * the functions below. */
typedef void (*websocket_listener)(const char *text, size_t length, void *context);

/* Takes all of the bytes, and calls the listener for each message that they complete. What the
 * protocol requires in answer, a pong or a close, is appended to `out`. */
void websocket_read(struct websocket *websocket, const char *bytes, size_t length, GString *out,
                    websocket_listener listener, void *context);

/* Whether some of a message has come, but not all of it. */
bool websocket_is_midway(const struct websocket *websocket);

/* Each of these appends one frame to `out`, unless a close has been sent. */
void websocket_write(struct websocket *websocket, const char *text, size_t length, GString *out);
void websocket_ping(struct websocket *websocket, GString *out);
void websocket_close(struct websocket *websocket, enum websocket_code code, const char *reason,
                     GString *out);

void websocket_clear(struct websocket *websocket);

/* Returns the Sec-WebSocket-Accept that answers a Sec-WebSocket-Key, for g_free(), or NULL if that
 * is no key. */
char *websocket_accept(const char *key);

/* Finds the first subprotocol that begins with `prefix` in a Sec-WebSocket-Protocol, which may be
 * NULL. Returns the rest of its name, for g_free(), or NULL. */
char *websocket_protocol(const char *offered, const char *prefix);
