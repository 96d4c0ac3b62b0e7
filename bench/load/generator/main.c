/* load: an HTTP load generator light enough to share two cores with what it measures. */
#include "api/token.h"
#include "base/settings.h"
#include "client/requests.h"
#include "client/transport.h"
#include "crowd.h"
#include "generator/engine.h"
#include "generator/results.h"
#include "generator/settings.h"

struct load_settings settings;

static const struct setting load_settings[] = {
    SETTING("url", settings.url,
            "Where to send: http[s]://HOST:PORT, or copies separated by commas.", .min = 1),
    SETTING("token-secret", settings.secret, "The key that tokens are signed with.",
            .min = TOKEN_SECRET_MIN),
    SETTING("workload", settings.workload,
            "reports, searches, mixed (100 reports to a search), or file.", .flag_only = true),
    SETTING("file", settings.file,
            "Requests to send once each, a line of METHOD PATH ROLE ID [BODY] apiece.",
            .optional = true, .flag_only = true),
    SETTING("repeat", settings.repeat, "Start the file again when it runs out.", .optional = true,
            .flag_only = true),
    SETTING("keyed", settings.keyed,
            "Give each of the file's requests an Idempotency-Key, which follows from its line.",
            .optional = true, .flag_only = true),
    SETTING("replies", settings.replies,
            "A file to write, with a line of NUMBER STATUS BODY for each reply.", .optional = true,
            .flag_only = true),
    SETTING("drivers", settings.drivers, "Drivers who report in turn.", .fallback = "200000",
            .flag_only = true, .min = 1, .max = 1e7),
    SETTING("first", settings.first, "The first request's number, to go on from an earlier run.",
            .fallback = "0", .flag_only = true, .max = 1e15),
    SETTING("count", settings.count, "The most requests to send.", .fallback = "100000000",
            .flag_only = true, .min = 1, .max = 1e8),
    SETTING("seconds", settings.seconds, "The longest time to send for.", .fallback = "10",
            .flag_only = true, .min = 0.1, .max = 3600),
    SETTING("connections", settings.connections,
            "Keep-alive connections, each with one request at a time.", .fallback = "256",
            .flag_only = true, .min = 1, .max = 60000),
    SETTING("volley", settings.volley,
            "Requests that leave together, once that many connections are free.", .fallback = "1",
            .flag_only = true, .min = 1, .max = 500),
    SETTING("rate", settings.rate,
            "Requests a second, timed from when each was due; 0 sends as fast as replies come.",
            .fallback = "0", .flag_only = true, .max = 1e7),
    SETTING("watch", settings.watch,
            "Processes whose CPU time to measure: ids, separated by commas.", .optional = true,
            .flag_only = true),
    { 0 },
};

static GArray *servers_find(void)
{
    GArray *servers = g_array_new(false, false, sizeof(struct server));
    g_auto(GStrv) urls = g_strsplit(settings.url, ",", 0);
    for (char **url = urls; *url; url++) {
        struct server server = server_find("url", *url);
        g_array_append_val(servers, server);
    }
    return servers;
}

int main(int argc, char **argv)
{
    static const struct program program = {
        "load", "Sends HTTP load for a bounded time, and prints what it measured as JSON.",
        .tables = { load_settings, crowd_settings }
    };
    settings_load(&program, argc, argv);
    const struct workload *workload = workload_find(settings.workload);
    if (!workload)
        settings_refuse("workload", "must be reports, searches, mixed or file");
    const GArray *servers = servers_find();
    if (settings.volley > settings.connections)
        settings_refuse("volley", "must be at most the number of connections");

    requests_open(g_array_index(servers, struct server, 0).host, settings.secret);
    workload->prepare();
    replies_open();
    engine_run(workload, servers);
    replies_close();
    return EXIT_SUCCESS;
}
