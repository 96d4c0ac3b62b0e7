/* The wording of requests, each with a token of its caller's own. */
#pragma once

#include <glib.h>

#include "api/token.h"
#include "base/point.h"

void words_open(const char *host, const char *secret);

/* What follows the path, up to the headers that vary. For g_free(). */
char *headers_word(enum role role, const char *id);

/* The same for one of the crowd. */
char *driver_headers_word(int64_t driver);

void report_append(GString *request, const char *headers, struct point point);
