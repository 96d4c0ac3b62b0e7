/* Builds commands. */
#include "io/command.h"

#include "io/router.h"

/* Neither spacing, the order of members, nor leaving out an empty body changes it. */
static char *request_fingerprint(const struct request *request)
{
    const char *target = request->http.head->str;
    g_autofree char *body = json_dumps(request->body, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *text =
        g_strdup_printf("%.*s %s", (int)strcspn(target, "?"), target, body ? body : "{}");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

json_t *command_of(const struct request *request)
{
    json_t *command = schema_write(request->route->schema, request->input);
    json_object_set_new(
        command, "caller",
        json_pack("{s:s, s:s}", "id", request->caller.id, "role", role_name(request->caller.role)));

    const char *key = http_header(&request->http, HEADER_IDEMPOTENCY_KEY);
    if (key && strcmp(request->route->method, "POST") == 0) {
        g_autofree char *fingerprint = request_fingerprint(request);
        json_object_set_new(command, "idempotency",
                            json_pack("{s:s, s:s}", "key", key, "fingerprint", fingerprint));
    }
    return command;
}
