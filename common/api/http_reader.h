/* Turns a connection's bytes into HTTP/1.1 requests. The only user of the HTTP parser. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "api/problem.h"

enum { HTTP_HEAD_MAX = 16 * 1024 };

/* The headers that are kept. None may come twice. */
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
    HEADER_COUNT,
};

/* Starts zeroed. */
struct http_message {
    const char *method;
    GString *head;                  /* the target, then each kept value, all ending with NUL */
    uint16_t headers[HEADER_COUNT]; /* offsets into `head`, or 0 */
    bool keep_alive;
    size_t body_max; /* the reader's user sets this on HTTP_READ_HEAD */
    GString *body;   /* NULL if there is none */
};

enum http_progress { HTTP_READ_MORE, HTTP_READ_HEAD, HTTP_READ_ALL, HTTP_READ_FAULT };

struct http_step {
    enum http_progress progress;
    size_t used;
    enum problem problem; /* of a fault, after which the reader is of no more use */
    const char *detail;
};

struct http_reader *http_reader_new(void);
void http_reader_free(struct http_reader *reader);

/* Reads into `message`, and stops at the end of its head, of itself, or of the bytes. */
struct http_step http_read(struct http_reader *reader, struct http_message *message,
                           const char *bytes, size_t length);

/* Whether the body that the head announced is over `body_max`. */
bool http_body_is_too_large(const struct http_reader *reader, const struct http_message *message);

const char *http_header(const struct http_message *message, enum header header);
void http_message_clear(struct http_message *message);
