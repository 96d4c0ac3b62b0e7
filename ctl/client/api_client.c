/* The event loop runs only for the length of each call. */
#include "client/api_client.h"

#include <stdio.h>

#include "api/json.h"
#include "client/token.h"
#include "command/command.h"
#include "io/process/loop.h"

enum { CALL_WAIT_MS = 120 * 1000 };

static const char *url, *secret;

const struct setting api_client_settings[] = {
    SETTING("url", url, "The service's public address.", .fallback = "http://127.0.0.1:8080"),
    SETTING("token-secret", secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    { 0 },
};

const char *api_client_secret(void)
{
    return secret;
}

static void api_client_on_reply(const struct fetch_result *fetched, void *reply)
{
    *(struct fetch_result *)reply = *fetched;
    json_incref(fetched->body);
    loop_stop();
}

static struct fetch_result call_wait(const char *address, enum role role, struct fetch fetch)
{
    g_autofree char *token = token_issue(secret, "flagfall-command", role, CALL_WAIT_MS);
    g_autofree char *target =
        g_strconcat(address, fetch.url + g_str_has_suffix(address, "/"), NULL);
    fetch.url = target;
    fetch.token = token;
    fetch.timeout_ms = CALL_WAIT_MS;
    struct fetch_result reply = { 0 };
    fetch_start(&fetch, api_client_on_reply, &reply);
    loop_run();
    return reply;
}

struct fetch_result api_client_call(const char *method, const char *path, const json_t *body,
                                    const char *header)
{
    return call_wait(
        url, ROLE_OPERATOR,
        (struct fetch){ method, path, body, .headers = (const char *[]){ header, NULL } });
}

json_t *api_client_get(const char *path, const char *id, const char *if_absent)
{
    g_autofree char *escaped = g_uri_escape_string(id, NULL, false);
    g_autoptr(GString) target = g_string_new(path);
    g_string_replace(target, "{id}", escaped, 1);
    struct fetch_result reply = api_client_call("GET", target->str, NULL, NULL);
    json_auto_t *body = reply.body;
    if (g_strcmp0(json_get_text(body, "code"), "not_found") == 0)
        command_fail("\"%s\" %s", id, if_absent);
    else if (reply.status != 200 || !body)
        api_client_fail(&reply);
    return reply.status == 200 ? json_incref(body) : NULL;
}

struct fetch_result api_client_call_daemon(const char *address, const char *method,
                                           const char *path, const json_t *body)
{
    return call_wait(address, ROLE_SERVICE, (struct fetch){ method, path, body });
}

int api_client_fail(const struct fetch_result *reply)
{
    if (reply->fault)
        return command_fail("no reply from %s: %s", url, reply->fault);
    const json_t *errors = json_object_get(reply->body, "errors");
    for (size_t i = 0; i < json_array_size(errors); i++)
        command_fail("%s %s", json_get_text(json_array_get(errors, i), "field"),
                     json_get_text(json_array_get(errors, i), "message"));
    if (!json_get_text(reply->body, "code"))
        return command_fail("%s answered %d, and does not seem to be Flagfall", url, reply->status);
    if (errors)
        return EXIT_FAILURE;
    const char *title = json_get_text(reply->body, "title");
    const char *detail = json_get_text(reply->body, "detail");
    return g_strcmp0(title, detail) == 0 ? command_fail("%s", title)
                                         : command_fail("%s %s", title, detail);
}
