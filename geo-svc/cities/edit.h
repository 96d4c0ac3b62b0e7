/* An operator's change to a city or a zone. A PUT is laid over what is stored, and neither it nor a
 * DELETE lands on anything but what its If-Match and If-None-Match allow. */
#pragma once

#include "io/http/router.h"

/* What the path of a city or zone says. */
struct address {
    const char *id, *zone;
};

struct edit_kind {
    const char *read, *write; /* SQL functions */
    /* As a new object, the members that the path decides. */
    json_t *(*identity)(const struct address *address);
    /* Checks whole settings, and gives them as they are to be stored. Or else gives NULL, and
     * `faults` as schema_read() does. The arena owns both. */
    json_t *(*check)(json_t *fields, struct arena *arena, json_t **faults);
    /* Runs once this copy has the change. */
    struct next (*reply)(struct request *request, int status);
    /* If it is set, gives the faults of a body that leaves out a stored setting whose meaning it
     * changes, or NULL. The arena owns them. */
    json_t *(*check_kept)(const json_t *stored, const json_t *body, struct arena *arena);
};

/* For a route that `edits`, whose input is a struct address. Uses the request's state. */
struct next await_edit(struct request *request, const struct edit_kind *kind);

/* Replies with a city's or zone's JSON, and its revision as the ETag. */
struct next reply_revision(struct request *request, int status, const char *text, int64_t revision);
