/* Calls the public API as an app would: with a token, an Idempotency-Key, and retries under that
 * key. */
#pragma once

#include "api/token.h"
#include "io/outbound/fetch.h"

/* The first two are a phone's, not HTTP calls: the opening of a link, and a `sync` on it. */
// clang-format off
#define CALLS(X)                                               \
    X(link,        NULL,     NULL)                             \
    X(sync,        NULL,     NULL)                             \
    X(quote,       "POST",   "/v1/quotes")                     \
    X(book,        "POST",   "/v1/ride-requests")              \
    X(accept,      "POST",   "/v1/offers/%s/accept")           \
    X(decline,     "POST",   "/v1/offers/%s/decline")          \
    X(arrive,      "POST",   "/v1/trips/%s/arrive")            \
    X(start,       "POST",   "/v1/trips/%s/start")             \
    X(complete,    "POST",   "/v1/trips/%s/complete")          \
    X(cancel,      "POST",   "/v1/trips/%s/cancel")            \
    X(no_show,     "POST",   "/v1/trips/%s/no-show")           \
    X(confirm,     "POST",   "/v1/trips/%s/confirm")           \
    X(refuse,      "POST",   "/v1/trips/%s/refuse")            \
    X(work,        "GET",    "/v1/drivers/me")                 \
    X(trip,        "GET",    "/v1/trips/%s")                   \
    X(events,      "GET",    "/v1/trips/%s/events")            \
    X(shift,       "PUT",    "/v1/drivers/me")                 \
    X(trips,       "GET",    "/v1/trips?%s")                   \
    X(place,       "GET",    "/v1/places?%s")                  \
    X(route,       "GET",    "/v1/routes?%s")                  \
    X(city_get,    "GET",    "/v1/cities/%s")                  \
    X(city_put,    "PUT",    "/v1/cities/%s")                  \
    X(city_delete, "DELETE", "/v1/cities/%s")
// clang-format on

enum call {
#define X(name, method, path) CALL_##name,
    CALLS(X)
#undef X
        CALL_COUNT
};

/* Somebody who makes calls. Fill in only the id and the role. A person must outlive their calls. */
struct person {
    char id[PERSON_ID_MAX + 1];
    enum role role;
    char *token;
    int64_t renew_at_ms;
};

typedef void client_callback(const struct fetch_result *reply, void *context);

/* An observer sees the reply to every attempt, including those that are retried. */
typedef void client_observer(enum call call, const struct fetch_result *reply, int64_t took_us);

void client_open(const char *url, const char *secret, client_observer *observer);

/* Retries until the service gives a definite answer. `subject` goes into the path. Takes the
 * reference to `body`. */
void client_call(struct person *person, enum call call, const char *subject, json_t *body,
                 client_callback *done, void *context);

/* A GET that is sent only once, for what the caller can do without. */
void client_try(struct person *person, enum call call, const char *subject, client_callback *done,
                void *context);

/* A blocking client_call(), for code outside the event loop. It runs the loop until the reply
 * comes, and stops retrying after a few seconds. The caller owns the reply's body. */
struct fetch_result client_await(struct person *person, enum call call, const char *subject,
                                 json_t *body);

/* From now on client_call() sends nothing and calls nobody back. */
void client_close(void);
bool client_is_open(void);

/* Tells the observer of an attempt that was made some other way than by client_call(). */
void client_observe(enum call call, const struct fetch_result *reply, int64_t took_us);

/* Returns a token with at least half an hour left, which the person owns. */
const char *person_token(struct person *person);

const char *call_name(enum call call);
bool reply_is_success(const struct fetch_result *reply);

/* Returns the problem's code, or else a word for what went wrong. */
const char *reply_code(const struct fetch_result *reply);
