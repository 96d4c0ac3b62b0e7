/* Outgoing HTTP, on the loop. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Everything is copied before fetch_start() returns. */
struct fetch {
    const char *method;
    const char *url;
    const json_t *body;
    const char *token;
    const char *request_id;
    const char *idempotency_key;
    int64_t timeout_ms;
    const char *text; /* a body that is sent as it is: a form, unless the headers say otherwise */
    const char *const *headers; /* further lines, ending with NULL */
    bool is_distant;            /* across the internet, so connecting may take all of the timeout */
    /* For an address that a user gave: judges each IP address that its name turns out to mean. The
     * reply's body is then thrown away. */
    bool (*may_reach)(const char *address);
};

/* Gone when the callback returns. */
struct fetch_result {
    int status;        /* 0 if no reply came */
    json_t *body;      /* NULL if it is not JSON */
    const char *fault; /* why no reply came */
    bool sent;         /* false if the server cannot have seen the request */
};

/* `done` is called later, exactly once. The server may get the request twice, since libcurl sends
 * it again when a kept connection breaks before any reply. So every request must carry a key, or be
 * otherwise safe to repeat. */
void fetch_start(const struct fetch *fetch,
                 void (*done)(const struct fetch_result *result, void *context), void *context);
