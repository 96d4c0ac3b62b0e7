/* The record of what operators do. */
#pragma once

#include "io/request.h"

/* Runs `then` once an operator's change is on record, or at once for any other request. */
struct next await_audit(struct request *request, const json_t *fields, const char *omitted,
                        request_step then);

/* Adds the reply to the request's entry, if it has one. */
void audit_end(const struct request *request, const struct reply *reply);
