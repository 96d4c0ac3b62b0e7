/* Makes outgoing HTTP requests without blocking the loop. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Describes a request. fetch_start() copies all of it, so nothing here has to outlive that call. */
struct fetch {
    const char *method;
    const char *url;
    const json_t *body;
    const char *token;
    const char *request_id;
    const char *idempotency_key;
    int64_t timeout_ms;
    /* A body that is sent as it is, in place of `body`. It is a form, unless `headers` say
     * otherwise. */
    const char *text;
    const char *const *headers; /* further header lines, ending with NULL */
    /* The server is across the internet, so connecting may take the whole of the timeout. */
    bool is_distant;
    /* Set this for a URL that a user gave, to keep it from reaching private networks. It is asked
     * about each IP address that the name resolves to. The reply's body is then discarded. */
    bool (*may_reach)(const char *address);
    /* Set this for a reply that is a stream. It gets each line as it comes, without the newline,
     * and the result then has no body. It must not start another request there and then. */
    void (*on_line)(const char *line, void *context);
};

/* A result is freed when the callback returns. */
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
