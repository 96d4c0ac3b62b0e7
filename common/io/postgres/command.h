/* The envelope in which a request's input goes to an SQL function. */
#pragma once

#include "io/request.h"

/* The input's fields, with `caller: {id, role}`. Under an Idempotency-Key it also has
 * `idempotency: {key, fingerprint}`. A PATCH has only the fields that it named, null or not,
 * and the tags of any If-Match as `if_match`. */
json_t *command_of(const struct request *request);

/* The tags of If-Match or If-None-Match without their quotes, or NULL. A proxy that compresses a
 * reply makes its tag weak, so a weak one counts too: it still names one revision. */
json_t *request_entity_tags(const struct request *request, enum header header);

/* Gives the reply this revision as its ETag. */
void request_add_entity_tag(struct request *request, int64_t revision);

/* Of the client's own path and body. For g_free(). */
char *request_fingerprint(const struct request *request);

/* The handler that replies with what the SQL function named by the route's variant returns. */
struct next sql_read(struct request *request, const void *input);
