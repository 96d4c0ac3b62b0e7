/* Looks up problems in their table, and builds their documents. */
#include "api/problem.h"

#include <glib.h>

static const struct {
    const char *code;
    int status;
    const char *title;
} problems[] = {
#define X(code, status, title) [PROBLEM_##code] = { #code, status, title },
    PROBLEMS(X)
#undef X
};

const char *problem_code(enum problem problem)
{
    return problems[problem].code;
}

int problem_status(enum problem problem)
{
    return problems[problem].status;
}

enum problem problem_from_code(const char *code)
{
    for (size_t i = PROBLEM_none + 1; i < G_N_ELEMENTS(problems); i++)
        if (g_strcmp0(problems[i].code, code) == 0)
            return (enum problem)i;
    return PROBLEM_internal_error;
}

enum problem problem_of_reading(enum problem problem)
{
    return problem == PROBLEM_outcome_unknown ? PROBLEM_unavailable : problem;
}

json_t *problem_document(enum problem problem, const char *detail)
{
    /* A parser's message may quote bytes that are not UTF-8, which JSON cannot carry. */
    g_autofree char *readable = g_utf8_make_valid(detail ? detail : problems[problem].title, -1);
    return json_pack("{s:s+, s:s, s:i, s:s, s:s}", "type",
                     "urn:flagfall:problem:", problems[problem].code, "title",
                     problems[problem].title, "status", problems[problem].status, "code",
                     problems[problem].code, "detail", readable);
}
