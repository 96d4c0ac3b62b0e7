/* The envelope in which a request's input goes to an SQL function. */
#pragma once

#include "io/request.h"

/* The input's fields, with `caller: {id, role}`. Under an Idempotency-Key it also has
 * `idempotency: {key, fingerprint}`, the latter of the client's own path and body. */
json_t *command_of(const struct request *request);
