/* What every SQL function returns. */
#pragma once

#include "io/request.h"

struct row {
    int status;           /* 200, 201 or 202, unless it refused */
    enum problem problem; /* why it refused */
    const char *body;     /* JSON; a refusal may have a `detail` in it */
    const char *notes;    /* JSON for the daemon alone, or NULL */
};

typedef struct next (*row_step)(struct request *request, const struct row *row);

/* Of an outcome as SQL names it. The body may be NULL. */
struct row row_of(const char *outcome, const char *body);

/* The step that hands a row to the client as it is. */
struct next reply_row(struct request *request, const struct row *row);

/* Parsed, and owned by the request. */
json_t *row_json(struct request *request, const struct row *row);
json_t *row_notes(struct request *request, const struct row *row);
