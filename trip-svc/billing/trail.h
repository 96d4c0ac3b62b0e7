/* Reads a trip's trail, which geo-svc keeps. */
#pragma once

#include "io/outbound/peer.h"

struct trail_call {
    json_t *span;            /* from trips.trail_span() */
    answer_step then;        /* gets geo-svc's reading */
    failure_step on_failure; /* may be NULL */
    json_t *command, *basis; /* for `then`; the basis is from trips.fare_basis() */
    bool copy_is_silent;     /* set if a copy of geo-svc, which may hold fixes, did not answer */
    json_t *reading;         /* the first, while the routes of its gaps are being found */
    json_t *routes;          /* map-svc's, one for each of those gaps, or null where it has none */
};

/* Makes a copy of `call` the request's state. */
struct next await_trail(struct request *request, struct trail_call call);
