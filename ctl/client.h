/* Calls to the public API as an operator, one at a time. */
#pragma once

#include "base/settings.h"
#include "io/outbound/fetch.h"

extern const struct setting client_settings[];

const char *client_secret(void);

/* Waits for the reply. The caller gets the reference to its body. `header` is a line, or NULL. */
struct fetch_result client_call(const char *method, const char *path, const json_t *body,
                                const char *header);

/* Explains a reply that was no success, and returns the status of a failure. */
int client_fail(const struct fetch_result *reply);
