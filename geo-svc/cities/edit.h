/* Carries out an operator's PUT or DELETE of a city or zone. A PUT changes only the settings that
 * it names. Both honour If-Match and If-None-Match. */
#pragma once

#include "cities/address.h"
#include "io/http/router.h"

/* What differs between editing a city and editing a zone. */
struct edit_kind {
    const char *read, *write; /* SQL functions */
    /* Returns a new object with the settings that the path decides, such as the id. */
    json_t *(*identity)(const struct address *address);
    /* Checks a full set of settings, and returns them as they are to be stored. Otherwise it
     * returns NULL, and sets `faults` as schema_read() does. The arena owns both. */
    json_t *(*check)(json_t *fields, struct arena *arena, json_t **faults);
    /* Replies, once this copy's index has the change. */
    struct next (*reply)(struct request *request, int status);
    /* This is optional. It returns the faults of a body that changes the meaning of a stored
     * setting without giving it again, or NULL. The arena owns them. */
    json_t *(*check_kept)(const json_t *stored, const json_t *body, struct arena *arena);
};

/* Handles the PUT of a route that has `.edits`, and whose input is a struct address. Uses the
 * request's state. */
struct next await_edit(struct request *request, const struct edit_kind *kind);

/* Deletes the city or zone, with the SQL function that the route's variant names. */
struct next city_or_zone_delete(struct request *request, const void *input);

/* Replies with a city's or zone's JSON, and its revision as the ETag. */
struct next reply_revision(struct request *request, int status, const char *text, int64_t revision);
