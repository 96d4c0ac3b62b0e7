/* A request, from a client or from the daemon itself, and the ways to end it.
 *
 * A request has one arena and at most one call in flight. A reply frees it, so a step never touches
 * it after a reply_*() or an await_*(): it returns what they return. */
#pragma once

#include "api/http_reader.h"
#include "api/json.h"
#include "api/token.h"

/* Proof that a step replied or is waiting. Only reply_*() and await_*() make one, so a path that
 * does neither does not compile. */
struct next {
    enum { NEXT_REPLIED = 1, NEXT_WAITING } kind;
};

struct request;
typedef struct next (*request_step)(struct request *request);
typedef struct next (*failure_step)(struct request *request, enum problem problem);

struct reply {
    int status;
    enum problem problem;
    const char *content_type;
    const char *body;
    size_t length;
};

struct request {
    struct arena arena;
    char id[65]; /* follows the request into logs and other daemons */
    int64_t started_us;

    struct http_message http;
    const struct route *route;
    struct caller caller;
    json_t *body;
    const void *input; /* the route's struct, checked */
    const char *reply_headers;
    int64_t audit_id; /* of its entry, if it is an operator's change */

    void *state; /* for the handler's steps */
    bool urgent; /* others depend on it, so it goes first and is never shed */
    failure_step on_failure;
    const char *cause; /* of a failed call, for the log */

    /* Whoever started the request, and how they take its reply. */
    void *owner;
    void (*finish)(struct request *request, const struct reply *reply);

    struct stream *stream;
    void (*on_hang_up)(struct request *request); /* must not end the request there and then */
};

struct request *request_new(void);

/* Ends a request that never reached a handler. */
void request_abandon(struct request *request);

/* How many exist, which a drain waits on. */
size_t requests_in_flight(void);

/* For mechanisms that will resume the request themselves. */
struct next request_wait(struct request *request);

/* A call to a store or a daemon has failed. This replies with the problem, unless the handler has
 * set `on_failure`, which holds for the next call only. */
struct next request_fail(struct request *request, enum problem problem, const char *cause);

/* Adds a header to the reply. The value must not come from the client. */
void request_add_header(struct request *request, const char *name, const char *value);

struct next reply_with(struct request *request, const struct reply *reply);
struct next reply_empty(struct request *request);
struct next reply_json_text(struct request *request, int status, const char *text);

/* Takes the reference. */
struct next reply_json(struct request *request, int status, json_t *body);

struct next reply_problem(struct request *request, enum problem problem, const char *detail);

/* For `on_failure`: of a call before the request's change, and of one after it. */
struct next reply_unchanged(struct request *request, enum problem problem);
struct next reply_outcome_unknown(struct request *request, enum problem problem);

/* `faults` as schema_read() gives them. */
struct next reply_faults(struct request *request, json_t *faults);
struct next reply_fault(struct request *request, const char *field, const char *message);
