/* Builds the JSON argument, called the command, in which a request goes to an SQL function. */
#pragma once

#include "io/request.h"

/* Returns the input's fields, with `caller: {id, role}`. A POST under an Idempotency-Key also has
 * `idempotency: {key, fingerprint}`. A PATCH has only the fields that its body named, null or not,
 * and the tags of any If-Match as `if_match`. */
json_t *command_of(const struct request *request);

/* Returns the tags of If-Match or If-None-Match without their quotes, or NULL if the header is
 * absent. Weak tags count too, because a proxy that compresses a reply weakens its tag, which still
 * names one revision. */
json_t *request_entity_tags(const struct request *request, enum header header);

/* Gives the reply this revision as its ETag. */
void request_add_entity_tag(struct request *request, int64_t revision);

/* Returns a hash of the request's path and body, which tells a retry from another request under the
 * same idempotency key. The caller frees it with g_free(). */
char *request_fingerprint(const struct request *request);

/* A handler that calls the SQL function named by the route's `variant`, and replies with its
 * row. */
struct next sql_read(struct request *request, const void *input);
