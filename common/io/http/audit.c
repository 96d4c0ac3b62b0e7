/* Writes the audit trail. An entry is committed before its change is made, so that no crash can
 * leave a change without one. */
#include "io/http/audit.h"

#include "io/postgres/postgres.h"
#include "io/route.h"

static struct next audit_on_begun(struct request *request, const struct row *row)
{
    request_step then = *(request_step *)g_steal_pointer(&request->state);
    request->audit_id = json_integer_value(row_json(request, row));
    return then(request);
}

static json_t *body_for_audit(const struct request *request, const char *omitted)
{
    const struct schema *schema = request->route->schema;
    json_t *kept = json_copy(request->body);
    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].unaudited)
            json_object_del(kept, schema->fields[i].name);
    if (omitted)
        json_object_del(kept, omitted);
    return kept;
}

/* The entry names this person, so that erasing them can find it. */
static const char *person_concerned(const json_t *fields)
{
    const char *id = json_get_text(fields, "person_id") ?: json_get_text(fields, "rider_id");
    return id ?: json_get_text(fields, "driver_id");
}

struct next await_audit(struct request *request, const json_t *fields, const char *omitted,
                        request_step then)
{
    const struct route *route = request->route;
    if (request->caller.role != ROLE_OPERATOR || route->changes_nothing ||
        strcmp(route->method, "GET") == 0)
        return then(request);
    const char *target = request->http.head->str;
    request->state = arena_own(&request->arena, g_memdup2(&then, sizeof then), g_free);
    request->on_failure = reply_unchanged;
    return await_pg(request, "flagfall.audit_begin",
                    json_pack("{s:s, s:s, s:s%, s:o?, s:s?, s:s}", "operator_id",
                              request->caller.id, "method", route->method, "path", target,
                              strcspn(target, "?"), "body", body_for_audit(request, omitted),
                              "person_id", person_concerned(fields), "request_id", request->id),
                    audit_on_begun);
}

void audit_end(const struct request *request, const struct reply *reply)
{
    if (request->audit_id)
        await_pg(request_new(), "flagfall.audit_end",
                 json_pack("{s:I, s:i, s:s?}", "id", (json_int_t)request->audit_id, "status",
                           reply->status, "code",
                           reply->problem ? problem_code(reply->problem) : NULL),
                 reply_row);
}
