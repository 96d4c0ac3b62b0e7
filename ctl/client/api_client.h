/* Calls to the public API as an operator, or to a daemon, one at a time. */
#pragma once

#include "base/settings.h"
#include "io/outbound/fetch.h"

extern const struct setting api_client_settings[];

/* The token secret, once those settings have been loaded. */
const char *api_client_secret(void);

/* Makes the call and waits for the reply, whose body the caller must release. `header` is one more
 * header line, or NULL. */
struct fetch_result api_client_call(const char *method, const char *path, const json_t *body,
                                    const char *header);

/* Gets what the path names, with the id escaped and put in place of its {id}. On a failure it says
 * why, with `if_absent` if there is no such thing, and returns NULL. */
json_t *api_client_get(const char *path, const char *id, const char *if_absent);

/* Like api_client_call(), for an internal route of the daemon at that address. */
struct fetch_result api_client_call_daemon(const char *address, const char *method,
                                           const char *path, const json_t *body);

/* Prints why the call did not succeed, and returns the exit status of a failure. */
int api_client_fail(const struct fetch_result *reply);
