/* A request, from a client or from the daemon itself, and the ways to end it.
 *
 * A handler is a chain of steps. Each step either replies, or awaits one call and names the step
 * that follows. A request has one arena and at most one call in flight. A reply frees it, so a step
 * must not touch it after a reply_*() or an await_*(): it returns what they return. */
#pragma once

#include "api/http_reader.h"
#include "api/json.h"
#include "api/token.h"

/* Proof that a step replied or is waiting. Only reply_*() and await_*() make one, so a path through
 * a step that does neither does not compile. */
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
    char id[65]; /* appears in logs, and is passed on to other daemons */
    int64_t started_us;

    struct http_message http;
    bool is_public; /* it came straight from a phone, and not through nginx */
    const struct route *route;
    struct caller caller;
    json_t *body;
    const void *input; /* the struct of the route's schema, already checked */
    const char *reply_headers;
    int64_t audit_id; /* its entry in the audit trail, if it is an operator's change */

    void *state; /* whatever the handler's steps pass to each other */
    /* Other work depends on an urgent request, so its calls go first, and are not refused under
     * load. */
    bool urgent;
    /* Runs in place of the next step if the next call fails. Without it, the client gets the
     * problem. */
    failure_step on_failure;
    const char *cause; /* why a call failed, for the log */

    /* `owner` is the connection or the job that started the request, and `finish` hands it the
     * reply. `owner` becomes NULL if the client hangs up. */
    void *owner;
    void (*finish)(struct request *request, const struct reply *reply);

    struct stream *stream;
    /* This is called when the client hangs up. It must not end the request there and then. */
    void (*on_hang_up)(struct request *request);
};

struct request *request_new(void);

/* Frees a request without a reply, for one that never reached a handler. */
void request_abandon(struct request *request);

/* How many requests exist. A daemon that is stopping waits for this to reach 0. */
size_t requests_in_flight(void);

/* Ends a step without replying. It is for code that keeps the request and will resume it itself. */
struct next request_wait(struct request *request);

/* Reports that a call to a store or to another daemon has failed. This replies with the problem,
 * unless the handler has set `on_failure`, which applies to one call only. */
struct next request_fail(struct request *request, enum problem problem, const char *cause);

/* Adds a header to the reply. The value is not escaped, so it must not come from the client. */
void request_add_header(struct request *request, const char *name, const char *value);

struct next reply_with(struct request *request, const struct reply *reply);
struct next reply_empty(struct request *request);
struct next reply_json_text(struct request *request, int status, const char *text);

/* Takes over the reference to `body`. */
struct next reply_json(struct request *request, int status, json_t *body);

struct next reply_problem(struct request *request, enum problem problem, const char *detail);

/* Two ready-made steps for `on_failure`. The first suits a call that comes before the request
 * changes anything, and the second a call that comes after it has. */
struct next reply_unchanged(struct request *request, enum problem problem);
struct next reply_outcome_unknown(struct request *request, enum problem problem);

/* These reply with `invalid_input`. `faults` is an array such as schema_read() returns. */
struct next reply_faults(struct request *request, json_t *faults);
struct next reply_fault(struct request *request, const char *field, const char *message);
