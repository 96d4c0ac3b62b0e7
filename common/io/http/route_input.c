/* Parses and checks what a request says, before its handler sees it. */
#include "io/http/route_input.h"

#include "io/http/audit.h"
#include "io/process/worker.h"

/* A body over PARSE_ON_LOOP_MAX is parsed on a worker, so that it does not stall the loop. */
enum { IDEMPOTENCY_KEY_MAX = 255, PARSE_ON_LOOP_MAX = 256 * 1024 };

/* Percent-decodes one name or value. Returns NULL unless it is valid UTF-8 both before and
 * after. */
static char *part_unescape(const char *escaped)
{
    g_autofree char *text = g_uri_unescape_string(escaped, NULL);
    bool is_text = text && g_utf8_validate(escaped, -1, NULL) && g_utf8_validate(text, -1, NULL);
    return is_text ? g_steal_pointer(&text) : NULL;
}

/* Each of these adds members to `fields`, and returns the fault or NULL. */

static const char *fields_add(json_t *fields, const char *escaped_name, const char *escaped_value)
{
    g_autofree char *name = part_unescape(escaped_name);
    g_autofree char *value = part_unescape(escaped_value);
    if (!name || !value)
        return "The path or query is not percent-encoded UTF-8.";
    if (json_object_get(fields, name))
        return "The path, the query and the body give one name twice.";
    json_object_set_new(fields, name, json_string(value));
    return NULL;
}

static const char *fields_add_path(json_t *fields, const struct request *request)
{
    g_autoptr(GHashTable) segments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    route_matches(request->route, request->http.head->str, segments);
    const char *fault = NULL;
    GHashTableIter at;
    g_hash_table_iter_init(&at, segments);
    for (void *name, *value; !fault && g_hash_table_iter_next(&at, &name, &value);)
        fault = fields_add(fields, name, value);
    return fault;
}

static const char *fields_add_query(json_t *fields, const struct request *request)
{
    const char *mark = strchr(request->http.head->str, '?');
    g_auto(GStrv) pairs = g_strsplit(mark ? mark + 1 : "", "&", 0);
    const char *fault = NULL;
    for (char **pair = pairs; *pair && !fault; pair++) {
        g_auto(GStrv) sides = g_strsplit(g_strdelimit(*pair, "+", ' '), "=", 2);
        if (sides[0])
            fault = fields_add(fields, sides[0], sides[1] ? sides[1] : "");
    }
    return fault;
}

static struct next route_handle(struct request *request)
{
    return request->route->handle(request, request->input);
}

static struct next route_call(struct request *request)
{
    const struct route *route = request->route;
    if (request->body && !json_is_object(request->body))
        return reply_fault(request, "body", "must be an object");

    bool from_query = strcmp(route->method, "GET") == 0;
    bool from_body = request->body && !route->edits;
    json_t *fields =
        json_keep(&request->arena, from_body ? json_copy(request->body) : json_object());
    const char *fault = fields_add_path(fields, request);
    if (!fault && from_query)
        fault = fields_add_query(fields, request);
    if (fault)
        return reply_problem(request, PROBLEM_malformed_request, fault);

    void *input = arena_alloc(&request->arena, route->schema->size);
    json_t *faults = schema_read(route->schema, fields, from_query ? SCHEMA_QUERY : SCHEMA_STRICT,
                                 &request->arena, input);
    if (faults)
        return reply_faults(request, faults);
    request->input = input;
    return route->edits ? route_handle(request) : await_audit(request, fields, NULL, route_handle);
}

/* This may run on a worker. If the body is not JSON, it leaves the message in the request's
 * `state`. */
static void body_parse(struct request *request)
{
    char *fault = NULL;
    request->body = json_parse(request->http.body->str, request->http.body->len, &fault);
    if (fault)
        request->state = arena_own(&request->arena, fault, g_free);
}

static struct next body_on_parsed(struct request *request)
{
    if (!request->body)
        return reply_problem(request, PROBLEM_malformed_json, request->state);
    return route_call(request);
}

static bool idempotency_key_is_valid(const char *key)
{
    size_t length = 0;
    while (g_ascii_isprint(key[length]))
        length++;
    return !key[length] && length > 0 && length <= IDEMPOTENCY_KEY_MAX;
}

struct next route_run(struct request *request)
{
    const char *key = http_header(&request->http, HEADER_IDEMPOTENCY_KEY);
    if (request->route->is_sos)
        return route_call(request);
    if (key && !idempotency_key_is_valid(key))
        return reply_fault(request, "Idempotency-Key",
                           "must be 1 to 255 printable ASCII characters");

    if (!request->route->schema)
        return request->route->handle(request, NULL);
    const GString *body = request->http.body;
    if (!body || strcmp(request->route->method, "GET") == 0)
        return route_call(request);
    if (body->len > PARSE_ON_LOOP_MAX)
        return await_work(request, body_parse, body_on_parsed);
    body_parse(request);
    return body_on_parsed(request);
}
