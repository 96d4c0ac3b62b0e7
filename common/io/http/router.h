/* Takes a request to its handler, which sees only admitted callers and valid input. */
#pragma once

#include "api/schema.h"
#include "io/http/auth.h"

enum { BODY_MAX = 64 * 1024, INTERNAL_BODY_MAX = 4 * 1024 * 1024 };

/* A table ends with a zeroed row. The first match wins. */
struct route {
    const char *method;
    const char *path; /* each {name} is a text field of the input */
    enum role roles;
    /* Read from the path, and from the query of a GET or the body of anything else. Without one,
     * the handler reads the body's text itself. */
    const struct schema *schema;
    struct next (*handle)(struct request *request, const void *input);

    const char *variant;  /* for a handler that serves several rows */
    size_t body_max;      /* if not BODY_MAX */
    int at_once;          /* for routes that take much memory or time; each caller has a share */
    bool edits;           /* the schema is the path's: the handler checks the body, and audits */
    bool urgent;          /* see struct request */
    bool changes_nothing; /* though it is no GET, so it is not audited */
    bool quiet;           /* neither a success nor a 409 is logged */

    bool admits_suspended; /* riders and drivers, who must still be able to pay for their trip */
    bool feeds_meter;      /* so a suspended driver is admitted while a rider is aboard */
    bool is_sos; /* no suspension, rate limit, key or body refuses it: the schema is the path's */
    bool takes_4xx_as_final; /* its clients do, so a refusal that will pass must be a 5xx */
};

/* For routes that take nothing. */
extern const struct schema no_input;

/* While `is_overloaded`, if there is one, these routes refuse all but urgent requests unread. */
void router_add(const struct route *routes, bool (*is_overloaded)(void));

/* Judges a request by its head alone, and sets how large a body it may have. */
struct refusal router_admit(struct request *request);

/* The problem that the request's client should be given in place of this one. */
enum problem router_problem(const struct request *request, enum problem problem);

/* Logs and counts a reply. */
void router_account(const struct request *request, const struct reply *reply);
