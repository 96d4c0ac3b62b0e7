/* Writes the text of HTTP requests, each with a token for its own caller. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "api/token.h"
#include "base/point.h"

void requests_open(const char *host, const char *secret);

/* Returns the part of a caller's requests that never changes: the end of the request line, and the
 * headers with the token. The caller frees it with g_free(). */
char *headers_format(enum role role, const char *id);

/* The same, for the driver of the crowd who has this number. */
char *driver_headers_format(int64_t driver);

/* Appends a fix's JSON as far as its date, and leaves the object open for more. */
GString *fix_begin(GString *body, struct point point, int64_t at_ms);

/* Appends a whole location report that has this body. */
void report_append_body(GString *request, const char *headers, const GString *body);

/* The same, for a bare fix that is dated now. */
void report_append(GString *request, const char *headers, struct point point);

GString *get_format(const char *path, const char *headers);

/* The request gets a random Idempotency-Key. A NULL body is sent as an empty object. */
GString *post_format(const char *path, const char *headers, const json_t *body);
