/* The parts of flagfall status: what the daemons answered, the report made of it, and its print. */
#pragma once

#include <glib.h>
#include <jansson.h>

struct answer {
    json_t *body; /* of a success */
    char *fault;  /* otherwise, a sentence on why there was none */
};

/* One copy of a daemon. */
struct copy {
    const char *daemon;
    char *url;
    struct answer status, census;
};

/* The document that --json prints. A figure that no daemon could give is null. */
json_t *status_report(const struct copy *copies, size_t count);

void status_print(const json_t *report);
