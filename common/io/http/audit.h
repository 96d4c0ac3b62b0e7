/* The audit trail, which records every change that an operator makes. */
#pragma once

#include "io/request.h"

/* Runs `then` once an operator's change has been recorded, or at once for any other request.
 * `fields` is searched for the id of the person concerned. The body is recorded without the
 * schema's `unaudited` fields, and without the member `omitted`, which may be NULL. */
struct next await_audit(struct request *request, const json_t *fields, const char *omitted,
                        request_step then);

/* Adds the reply's status to the request's entry, if it has one. */
void audit_end(const struct request *request, const struct reply *reply);
