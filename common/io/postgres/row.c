/* Reads rows, and hands them to clients. */
#include "io/postgres/row.h"

struct row row_of(const char *outcome, const char *body)
{
    struct row row = { .status = 200, .body = body ? body : "{}" };
    if (strcmp(outcome, "created") == 0)
        row.status = 201;
    else if (strcmp(outcome, "accepted") == 0)
        row.status = 202;
    else if (strcmp(outcome, "ok") != 0)
        row.problem = problem_from_code(outcome);
    return row;
}

json_t *row_json(struct request *request, const struct row *row)
{
    return json_keep(&request->arena, json_loads(row->body, JSON_DECODE_ANY, NULL));
}

json_t *row_notes(struct request *request, const struct row *row)
{
    return row->notes ? json_keep(&request->arena, json_loads(row->notes, 0, NULL)) : NULL;
}

struct next reply_row(struct request *request, const struct row *row)
{
    if (!row->problem)
        return reply_json_text(request, row->status, row->body);
    const json_t *cause = strcmp(row->body, "{}") == 0 ? NULL : row_json(request, row);
    if (row->problem == PROBLEM_invalid_input)
        return reply_fault(request, json_get_text(cause, "field"), json_get_text(cause, "message"));
    return reply_problem(request, row->problem, json_get_text(cause, "detail"));
}
