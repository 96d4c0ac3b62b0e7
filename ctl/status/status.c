/* flagfall status: asks every copy of every daemon at once, so a frozen one costs one timeout. */
#include "status/report.h"

#include <stdio.h>

#include "api/json.h"
#include "base/settings.h"
#include "client/token.h"
#include "command/command.h"
#include "io/outbound/fetch.h"
#include "io/outbound/peer.h"
#include "io/process/loop.h"

enum { TOKEN_LIFE_MS = 5 * 60 * 1000 };

/* Each daemon has a setting, such as --geo-url, that lists its copies. */
#define URL_MEMBER(name, ...) const char *name##_url;
#define URL_SETTING(name, ...) PEER_SETTING(name, settings.name##_url),
#define COPIES_ADD(name, ...) copies_add(copies, #name "-svc", #name "-url", settings.name##_url);

static struct {
    DAEMON_ROWS(URL_MEMBER)
    const char *secret;
    int64_t timeout_ms;
    bool json;
} settings;

static const struct setting url_settings[] = { DAEMON_ROWS(URL_SETTING){ 0 } };

static const struct setting status_settings[] = {
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("timeout-ms", settings.timeout_ms, "How long to wait for the daemons.",
            .fallback = "2000", .min = 100, .max = 60000, .flag_only = true),
    SETTING("json", settings.json, "Print one JSON document.", .flag_only = true),
    { 0 },
};

static int unanswered;

static void copy_clear(void *item)
{
    struct copy *copy = item;
    g_free(copy->url);
    g_free(copy->status.fault);
    g_free(copy->census.fault);
    json_decref(copy->status.body);
    json_decref(copy->census.body);
}

static void copies_add(GArray *copies, const char *daemon, const char *setting, const char *list)
{
    g_auto(GStrv) urls = settings_split_addresses(setting, list);
    for (char **url = urls; *url; url++)
        g_array_append_vals(copies, &(struct copy){ daemon, g_strdup(*url) }, 1);
}

static char *fault_describe(const struct fetch_result *fetched)
{
    const char *detail = json_get_text(fetched->body, "detail");
    if (fetched->fault)
        return g_strdup_printf(fetched->sent ? "It does not answer: %s."
                                             : "It cannot be reached: %s.",
                               fetched->fault);
    if (fetched->status == 401)
        return g_strdup("It refuses our token. Is FLAGFALL_TOKEN_SECRET the same as its own?");
    if (fetched->status >= 500 && detail)
        return g_strdup(detail);
    return g_strdup_printf("It answered %d, and does not seem to be this daemon.", fetched->status);
}

static void answer_on_fetched(const struct fetch_result *fetched, void *context)
{
    struct answer *answer = context;
    if (fetched->status == 200 && json_is_object(fetched->body))
        answer->body = json_incref(fetched->body);
    else
        answer->fault = fault_describe(fetched);
    if (--unanswered == 0)
        loop_stop();
}

static void answer_ask(struct answer *answer, const char *url, const char *path, const char *token)
{
    g_autofree char *target = g_strconcat(url, path, NULL);
    unanswered++;
    fetch_start(&(struct fetch){ "GET", target, NULL, token, .timeout_ms = settings.timeout_ms },
                answer_on_fetched, answer);
}

static void copies_ask(struct copy *copies, size_t count)
{
    g_autofree char *token =
        token_issue(settings.secret, "flagfall-status", ROLE_SERVICE, TOKEN_LIFE_MS);
    for (struct copy *copy = copies; copy < copies + count; copy++) {
        answer_ask(&copy->status, copy->url, "/internal/status", token);
        if (daemon_row_find(copy->daemon)->schema) /* a daemon without data has no census */
            answer_ask(&copy->census, copy->url, "/internal/census", token);
    }
    loop_run();
}

static json_t *report_gather(void)
{
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct copy));
    g_array_set_clear_func(copies, copy_clear);
    DAEMON_ROWS(COPIES_ADD)
    copies_ask((struct copy *)copies->data, copies->len);
    return status_report((struct copy *)copies->data, copies->len);
}

int status_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall status",
        "Shows the daemons, stores, cities, drivers and backlogs, and exits with 1 if anything is "
        "unhealthy.",
        .tables = { url_settings, status_settings },
    };
    settings_load(&program, argc, argv);
    json_auto_t *report = report_gather();
    if (settings.json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        status_print(report);
    }
    return json_get_boolean(report, "healthy") ? EXIT_SUCCESS : EXIT_FAILURE;
}
