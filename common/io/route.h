/* A row of a daemon's table of routes: who may call a path, what it takes, and what handles it. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

enum { BODY_MAX = 64 * 1024, INTERNAL_BODY_MAX = 4 * 1024 * 1024 };

/* A table ends with a zeroed row. The first row that matches a request serves it. */
struct route {
    const char *method;
    const char *path; /* each {name} matches one segment, and fills that field of the input */
    enum role roles;
    /* The input is read from the path, and from the query of a GET or the body of any other method.
     * A route without a schema gets no input, and its handler reads the body's text itself. */
    const struct schema *schema;
    struct next (*handle)(struct request *request, const void *input);

    /* Tells apart the rows that share a handler. It is often the name of an SQL function. */
    const char *variant;
    size_t body_max; /* in bytes, if it is not BODY_MAX */
    /* How many requests may be under way at once, for a route that takes much memory or time. Each
     * caller gets only a share of them. */
    int at_once;
    /* The schema covers only the path. The handler checks the body, and calls await_audit(). */
    bool edits;
    bool urgent;          /* its requests are urgent: see struct request */
    bool changes_nothing; /* it is not audited, although it is not a GET */
    bool quiet;           /* neither a success nor a 409 is logged */
    bool on_driver_port;  /* it is served there too, and not only on the plain port */
    bool is_link;         /* it is a WebSocket, so its token may come as a subprotocol */

    /* Suspended riders and drivers may call it, for example to pay for their last trip. */
    bool admits_suspended;
    /* A fare depends on it, so a suspended driver may call it while a rider is aboard. */
    bool feeds_meter;
    /* A call for help, which no suspension, rate limit, bad idempotency key or bad body may refuse.
     * The schema covers only the path. */
    bool is_sos;
    /* Its clients drop a message for good on any 4xx, so a passing refusal is sent as a 503. */
    bool takes_4xx_as_final;
};

/* The schema of a route that takes nothing, and refuses any field. */
extern const struct schema no_input;

/* Whether a request's target has the route's path. If `segments` is not NULL, each {name} is added
 * to it with its segment, still percent-encoded. The table must g_free() its keys and values. */
bool route_matches(const struct route *route, const char *target, GHashTable *segments);
