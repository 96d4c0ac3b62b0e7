/* The report of flagfall status, and the daemons' answers that it is made from. */
#pragma once

#include <glib.h>
#include <jansson.h>

struct answer {
    json_t *body; /* if the call succeeded */
    char *fault;  /* otherwise, a sentence that says why it did not */
};

/* One copy of a daemon, with what it said of itself and, in its census, of its data. */
struct copy {
    const char *daemon;
    char *url;
    struct answer status, census;
};

/* The document that --json prints. A figure that no daemon could give is null. */
json_t *status_report(const struct copy *copies, size_t count);

void status_print(const json_t *report);
