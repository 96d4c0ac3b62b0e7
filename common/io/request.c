/* Creates requests, builds their replies, and is the one place where they are freed. */
#include "io/request.h"

#include "base/clock.h"

static size_t in_flight;

/* Ids count up from a random start. That is cheap, and unique enough for finding a log line. */
static void request_number(struct request *request)
{
    static uint64_t next_id;
    if (!next_id)
        next_id = (uint64_t)g_random_int() << 32 | g_random_int();
    uint64_t id = next_id++;
    for (int digit = 15; digit >= 0; digit--, id >>= 4)
        request->id[digit] = "0123456789abcdef"[id & 15];
}

struct request *request_new(void)
{
    struct request *request = g_new(struct request, 1);
    *request = (struct request){ .started_us = clock_steady_us() };
    request_number(request);
    in_flight++;
    return request;
}

void request_abandon(struct request *request)
{
    arena_clear(&request->arena);
    http_message_clear(&request->http);
    json_decref(request->body);
    g_free(request);
    in_flight--;
}

size_t requests_in_flight(void)
{
    return in_flight;
}

struct next request_wait(struct request *request)
{
    return (struct next){ NEXT_WAITING };
}

struct next request_fail(struct request *request, enum problem problem, const char *cause)
{
    request->cause = arena_printf(&request->arena, "%s", cause);
    failure_step on_failure = request->on_failure;
    request->on_failure = NULL;
    if (on_failure)
        return on_failure(request, problem);
    if (g_strcmp0(request->http.method, "GET") == 0)
        return reply_unchanged(request, problem);
    return reply_problem(request, problem, NULL);
}

void request_add_header(struct request *request, const char *name, const char *value)
{
    const char *earlier = request->reply_headers ? request->reply_headers : "";
    request->reply_headers =
        arena_own(&request->arena, g_strconcat(earlier, name, ": ", value, "\r\n", NULL), g_free);
}

struct next reply_with(struct request *request, const struct reply *reply)
{
    if (request->finish)
        request->finish(request, reply);
    request_abandon(request);
    return (struct next){ NEXT_REPLIED };
}

struct next reply_empty(struct request *request)
{
    return reply_with(request, &(struct reply){ .status = 204 });
}

struct next reply_json_text(struct request *request, int status, const char *text)
{
    return reply_with(
        request, &(struct reply){ status, PROBLEM_none, "application/json", text, strlen(text) });
}

struct next reply_json(struct request *request, int status, json_t *body)
{
    g_autofree char *text = json_text(body);
    json_decref(body);
    return reply_json_text(request, status, text);
}

/* Returns the document's text up to where the request's id goes. Takes over the reference. */
static char *document_opening(json_t *document)
{
    g_autofree char *text = json_text(document);
    json_decref(document);
    return g_strdup_printf("%.*s,\"request_id\":\"", (int)strlen(text) - 1, text);
}

static struct next reply_document(struct request *request, enum problem problem,
                                  const char *opening)
{
    int status = problem_status(problem);
    if (status == 401)
        request_add_header(request, "WWW-Authenticate", "Bearer");
    if (status == 429 || status == 503)
        request_add_header(request, "Retry-After", "1");
    g_autofree char *text = g_strconcat(opening, request->id, "\"}", NULL);
    return reply_with(request, &(struct reply){ status, problem, "application/problem+json", text,
                                                strlen(text) });
}

/* The text of each problem without a detail is cached, so that refusing a flood costs little. */
struct next reply_problem(struct request *request, enum problem problem, const char *detail)
{
    static char *plain[PROBLEM_COUNT];
    if (!plain[problem])
        plain[problem] = document_opening(problem_document(problem, NULL));
    g_autofree char *detailed = detail ? document_opening(problem_document(problem, detail)) : NULL;
    return reply_document(request, problem, detailed ? detailed : plain[problem]);
}

struct next reply_unchanged(struct request *request, enum problem problem)
{
    return reply_problem(request, problem_of_reading(problem), NULL);
}

struct next reply_outcome_unknown(struct request *request, enum problem problem)
{
    return reply_problem(request, PROBLEM_outcome_unknown, NULL);
}

struct next reply_faults(struct request *request, json_t *faults)
{
    const json_t *first = json_array_get(faults, 0);
    const char *detail = arena_printf(&request->arena, "%s %s.", json_get_text(first, "field"),
                                      json_get_text(first, "message"));
    json_t *document = problem_document(PROBLEM_invalid_input, detail);
    json_object_set(document, "errors", faults);
    g_autofree char *opening = document_opening(document);
    return reply_document(request, PROBLEM_invalid_input, opening);
}

struct next reply_fault(struct request *request, const char *field, const char *message)
{
    json_auto_t *faults = json_pack("[{s:s, s:s}]", "field", field, "message", message);
    return reply_faults(request, faults);
}
