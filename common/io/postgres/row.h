/* The one row that every SQL function returns to a daemon: an outcome, a body and notes. */
#pragma once

#include "io/request.h"

struct row {
    int status;           /* 200, 201 or 202; ignore it if there is a problem */
    enum problem problem; /* why the function refused, or PROBLEM_none */
    const char *body;     /* JSON; a refusal may have a `detail` in it */
    const char *notes;    /* JSON for the daemon alone, or NULL */
};

typedef struct next (*row_step)(struct request *request, const struct row *row);

/* Makes a row from an outcome's name: ok, created, accepted or a problem's code. The body may be
 * NULL. */
struct row row_of(const char *outcome, const char *body);

/* The step that hands a row to the client as it is. */
struct next reply_row(struct request *request, const struct row *row);

/* These parse the row's body and its notes. The request's arena owns the result. */
json_t *row_json(struct request *request, const struct row *row);
json_t *row_notes(struct request *request, const struct row *row);
