/* Starts a daemon, answers for its health, and drains it on SIGTERM. */
#include "io/daemon.h"

#include <signal.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/connection.h"
#include "io/job.h"
#include "io/loop.h"
#include "io/postgres.h"
#include "io/postgres_session.h"
#include "io/redis.h"
#include "io/schema_version.h"
#include "io/server.h"
#include "io/stream.h"
#include "io/worker.h"

enum { DRAIN_MAX_MS = 15 * 1000, DRAIN_CHECK_MS = 20 };

static const struct daemon *self;
static int64_t port, database_connections, drain_ends_at_ms;

static struct next health_get(struct request *request, const void *input)
{
    return reply_json_text(request, 200, "{\"status\":\"ok\"}");
}

static struct next readiness_get(struct request *request, const void *input)
{
    if (drain_ends_at_ms)
        return reply_problem(request, PROBLEM_unavailable, "The service is stopping.");
    if (!jobs_are_ready())
        return reply_problem(request, PROBLEM_unavailable, "The service is still starting.");

    const char *postgres = postgres_is_up() ? "up" : "down";
    const char *redis = !self->uses_redis ? "unused" : redis_is_up() ? "up" : "down";
    if (!self->is_ready())
        return reply_problem(request, PROBLEM_unavailable, self->unready);
    return reply_json(
        request, 200,
        json_pack("{s:s, s:s, s:s}", "status", "ready", "postgres", postgres, "redis", redis));
}

static struct next metrics_get(struct request *request, const void *input)
{
    g_autoptr(GString) text = g_string_new("");
    metrics_write(text);
    return reply_with(request, &(struct reply){ 200, PROBLEM_none, "text/plain; version=0.0.4",
                                                text->str, text->len });
}

static const struct route own_routes[] = {
    { "GET", "/healthz", ROLE_NONE, NULL, health_get, .quiet = true },
    { "GET", "/readyz", ROLE_NONE, NULL, readiness_get, .quiet = true },
    { "GET", "/metrics", ROLE_NONE, NULL, metrics_get, .quiet = true },
    { 0 },
};

static void drain_on_check(evutil_socket_t unused, short events, void *context)
{
    connections_sweep();
    if ((requests_in_flight() == 0 && connections_count() == 0) ||
        clock_steady_ms() >= drain_ends_at_ms)
        loop_stop();
}

static void daemon_on_signal(evutil_socket_t number, short events, void *context)
{
    if (drain_ends_at_ms)
        return;
    log_info("draining", "requests", LOG_NUMBER(requests_in_flight()));
    drain_ends_at_ms = clock_steady_ms() + DRAIN_MAX_MS;
    server_drain();
    streams_drain();
    jobs_stop();
    timer_repeat(DRAIN_CHECK_MS, drain_on_check, NULL);
}

static void daemon_load_settings(int argc, char **argv)
{
    const struct setting own_settings[] = {
        SETTING("port", port, "The port to listen on.", .fallback = self->default_port, .min = 1,
                .max = 65535),
        SETTING("database-connections", database_connections,
                "Connections to PostgreSQL that this copy keeps.",
                .fallback = self->default_connections, .min = 1, .max = 256),
        { 0 },
    };
    const struct program program = {
        self->name,
        self->summary,
        .tables = { own_settings, server_settings, gate_settings, database_url_settings,
                    self->uses_redis ? redis_settings : NULL, self->settings },
    };
    settings_load(&program, argc, argv);
}

int daemon_main(const struct daemon *daemon, int argc, char **argv)
{
    self = daemon;
    daemon_load_settings(argc, argv);
    log_info("starting", "daemon", daemon->name, "version", FLAGFALL_VERSION);
    event_add(evsignal_new(loop_base(), SIGTERM, daemon_on_signal, NULL), NULL);
    event_add(evsignal_new(loop_base(), SIGINT, daemon_on_signal, NULL), NULL);

    postgres_start(daemon->name, database_connections);
    if (daemon->uses_redis)
        redis_start();
    schema_version_watch();
    gate_start();
    streams_start();
    daemon->start();
    router_add(daemon->routes);
    router_add(own_routes);
    server_start(port);

    loop_run();
    workers_stop();
    log_info("stopped", "unfinished_requests", LOG_NUMBER(requests_in_flight()));
    return EXIT_SUCCESS;
}
