/* Builds commands, with the idempotency keys and entity tags that SQL functions check. */
#include "io/postgres/command.h"

#include "io/postgres/postgres.h"
#include "io/route.h"

/* The hash does not depend on spacing, on the order of members, or on whether an empty body is
 * sent. */
char *request_fingerprint(const struct request *request)
{
    const char *target = request->http.head->str;
    g_autofree char *body = json_dumps(request->body, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *text =
        g_strdup_printf("%.*s %s", (int)strcspn(target, "?"), target, body ? body : "{}");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* Removes the defaults that the schema filled in, and restores explicit nulls. A PATCH's required
 * fields come from its path, so they always stay. */
static void command_keep_named(json_t *command, const struct request *request)
{
    const struct schema *schema = request->route->schema;
    for (const struct field *at = schema->fields; at < schema->fields + schema->count; at++) {
        json_t *given = json_object_get(request->body, at->name);
        if (at->optional && !given)
            json_object_del(command, at->name);
        else if (json_is_null(given))
            json_object_set(command, at->name, given);
    }
}

json_t *request_entity_tags(const struct request *request, enum header header)
{
    const char *value = http_header(&request->http, header);
    if (!value)
        return NULL;
    json_t *tags = json_array();
    g_auto(GStrv) items = g_strsplit(value, ",", 0);
    for (char **item = items; *item; item++) {
        const char *tag = g_strstrip(*item);
        const char *digits = tag + strspn(tag, "W/\"");
        if (strcmp(tag, "*") == 0)
            json_array_append_new(tags, json_string(tag));
        else if (g_regex_match_simple("\\A(W/)?\"\\d+\"\\z", tag, G_REGEX_RAW, 0))
            json_array_append_new(tags, json_stringn(digits, strlen(digits) - 1));
    }
    return tags;
}

void request_add_entity_tag(struct request *request, int64_t revision)
{
    request_add_header(request, "ETag",
                       arena_printf(&request->arena, "\"%" G_GINT64_FORMAT "\"", revision));
}

json_t *command_of(const struct request *request)
{
    json_t *command = schema_write(request->route->schema, request->input);
    if (strcmp(request->route->method, "PATCH") == 0) {
        command_keep_named(command, request);
        json_t *tags = request_entity_tags(request, HEADER_IF_MATCH);
        if (tags)
            json_object_set_new(command, "if_match", tags);
    }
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

struct next sql_read(struct request *request, const void *input)
{
    return await_pg(request, request->route->variant, command_of(request), reply_row);
}
