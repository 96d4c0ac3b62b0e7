/* Turns a connection's bytes into HTTP/1.1 requests. No other part of a daemon uses the parser. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "api/problem.h"

enum { HTTP_HEAD_MAX = 16 * 1024 };

/* The headers that are kept. All others are skipped. A request that repeats one of these is
 * refused. */
enum header {
    HEADER_AUTHORIZATION,
    HEADER_EXPECT,
    HEADER_IDEMPOTENCY_KEY,
    HEADER_IF_MATCH,
    HEADER_IF_NONE_MATCH,
    HEADER_LAST_EVENT_ID,
    HEADER_ORIGIN_SEEN, /* the scheme and host that the client gave nginx */
    HEADER_PREFER,
    HEADER_REAL_IP,
    HEADER_REQUEST_ID,
    HEADER_STRIPE_SIGNATURE,
    HEADER_TRANSFER_ENCODING,
    HEADER_UPGRADE,
    HEADER_WEBSOCKET_KEY,
    HEADER_WEBSOCKET_PROTOCOL,
    HEADER_WEBSOCKET_VERSION,
    HEADER_COUNT,
};

/* One request. It must be zeroed, or cleared, before it is read into. */
struct http_message {
    const char *method;
    GString *head;                  /* the target, then each kept value, each ending with NUL */
    uint16_t headers[HEADER_COUNT]; /* where each value starts in `head`, or 0 if absent */
    bool keep_alive;
    size_t body_max; /* the caller must set this on HTTP_READ_HEAD */
    GString *body;   /* NULL if there is none */
};

enum http_progress { HTTP_READ_MORE, HTTP_READ_HEAD, HTTP_READ_ALL, HTTP_READ_FAULT };

struct http_step {
    enum http_progress progress;
    size_t used;
    enum problem problem; /* set on a fault, after which the reader must not be used */
    const char *detail;
};

struct http_reader *http_reader_new(void);
void http_reader_free(struct http_reader *reader);

/* Reads into `message` until its head is complete, the whole of it is, or the bytes run out. Call
 * it again with the bytes that were not used. */
struct http_step http_read(struct http_reader *reader, struct http_message *message,
                           const char *bytes, size_t length);

/* Whether the head's Content-Length is over `body_max`. Ask this right after HTTP_READ_HEAD. */
bool http_body_is_too_large(const struct http_reader *reader, const struct http_message *message);

/* Returns NULL if the request does not have the header. */
const char *http_header(const struct http_message *message, enum header header);
void http_message_clear(struct http_message *message);
