/* Starts a daemon, serves its health and metrics routes, and stops it gracefully on SIGTERM. */
#include "io/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>

#include "api/metrics.h"
#include "base/clock.h"
#include "base/daemon_table.h"
#include "base/log.h"
#include "io/dependency.h"
#include "io/http/router.h"
#include "io/http/server.h"
#include "io/http/stream.h"
#include "io/phones/driver_port.h"
#include "io/phones/link.h"
#include "io/postgres/postgres.h"
#include "io/postgres/schema_version.h"
#include "io/postgres/session.h"
#include "io/process/job.h"
#include "io/process/loop.h"
#include "io/process/process_metrics.h"
#include "io/process/worker.h"
#include "io/redis/link.h"
#include "io/redis/redis.h"
#include "io/sockets/client_socket.h"

enum { QUIET_START_MS = 1000, DRAIN_MAX_MS = 15 * 1000, CHECK_MS = 20 };

static const struct daemon *self;
static const struct daemon_row *own_row;
static int64_t port, database_connections, drain_ends_at_ms;
static bool check_only, is_stopping;

static struct next health_get(struct request *request, const void *input)
{
    return reply_json_text(request, 200, "{\"status\":\"ok\"}");
}

/* Returns NULL when the daemon is ready. */
static const char *daemon_why_unready(void)
{
    if (is_stopping)
        return "The service is stopping.";
    if (!jobs_are_ready())
        return "The service is still starting.";
    if (self->is_ready())
        return NULL;
    return own_row->uses_redis && redis_module_fault() ? redis_module_fault() : self->unready;
}

static struct next readiness_get(struct request *request, const void *input)
{
    if (daemon_why_unready())
        return reply_problem(request, PROBLEM_unavailable, daemon_why_unready());
    const char *postgres = postgres_is_up() ? "up" : "down";
    const char *redis = !own_row->uses_redis ? "unused" : redis_is_up() ? "up" : "down";
    return reply_json(
        request, 200,
        json_pack("{s:s, s:s, s:s}", "status", "ready", "postgres", postgres, "redis", redis));
}

/* Serves flagfall status. It calls no store, so it answers whatever else is down. */
static struct next status_get(struct request *request, const void *input)
{
    return reply_json(request, 200,
                      json_pack("{s:s, s:s, s:I, s:s?, s:o, s:o, s:o*}", "daemon", self->name,
                                "version", FLAGFALL_VERSION, "uptime_s",
                                (json_int_t)process_metrics_uptime_s(), "why_unready",
                                daemon_why_unready(), "dependencies", dependencies_json(),
                                "failing_jobs", jobs_failing(), "driver_port", driver_port_json()));
}

static struct next metrics_get(struct request *request, const void *input)
{
    g_autoptr(GString) text = g_string_new("");
    process_metrics_refresh(!daemon_why_unready());
    metrics_write(text);
    return reply_with(request, &(struct reply){ 200, PROBLEM_none, "text/plain; version=0.0.4",
                                                text->str, text->len });
}

static const struct route own_routes[] = {
    { "GET", "/healthz", ROLE_NONE, NULL, health_get, .quiet = true },
    { "GET", "/readyz", ROLE_NONE, NULL, readiness_get, .quiet = true },
    { "GET", "/metrics", ROLE_NONE, NULL, metrics_get, .quiet = true },
    { "GET", "/internal/status", ROLE_SERVICE, &no_input, status_get, .quiet = true },
    { 0 },
};

/* nginx takes a refused connection to another copy, but passes a 503 on to the client. So the port
 * opens only once the daemon is ready, or else after a second, so that /readyz can say why it is
 * not. The driver port waits for readiness, since the kernel would give it a share of the phones.
 */
static void start_on_check(evutil_socket_t unused, short events, void *context)
{
    static int64_t waited_ms;
    static bool listening;
    if (is_stopping)
        return;
    waited_ms += CHECK_MS;
    if (!listening && ((jobs_are_ready() && self->is_ready()) || waited_ms >= QUIET_START_MS)) {
        server_listen();
        listening = true;
    }
    if (!listening || !jobs_are_ready()) {
        timer_once(CHECK_MS, start_on_check, NULL);
        return;
    }
    driver_port_listen();
    sd_notify(0, "READY=1\nSTATUS=Serving");
}

static void drain_on_check(evutil_socket_t unused, short events, void *context)
{
    client_sockets_sweep();
    bool is_drained = (!self->drain || self->drain()) && !links_have_messages();
    if ((is_drained && requests_in_flight() == 0 && client_sockets_count() == 0) ||
        clock_steady_ms() >= drain_ends_at_ms)
        loop_stop();
}

static void daemon_drain(void)
{
    drain_ends_at_ms = clock_steady_ms() + DRAIN_MAX_MS;
    server_drain();
    streams_drain();
    jobs_stop();
    timer_repeat(CHECK_MS, drain_on_check, NULL);
}

/* Phones go on reporting until they are sent away, so everything else runs until then. */
static void daemon_on_signal(evutil_socket_t number, short events, void *context)
{
    if (is_stopping)
        return;
    is_stopping = true;
    log_info("draining", "requests", LOG_NUMBER(requests_in_flight()));
    sd_notify(0, "STOPPING=1\nSTATUS=Finishing the requests in hand");
    if (self->has_driver_port)
        driver_port_drain(daemon_drain);
    else
        daemon_drain();
}

static void watchdog_feed(evutil_socket_t unused, short events, void *context)
{
    sd_notify(0, "WATCHDOG=1");
}

/* systemd's watchdog is fed from the loop, four times in each of its periods, so that a daemon
 * whose loop is stuck gets restarted. Outside systemd, sd_notify() does nothing. */
static void watchdog_start(void)
{
    uint64_t period_us = 0;
    if (sd_watchdog_enabled(0, &period_us) > 0)
        timer_repeat((int64_t)(period_us / 4000) + 1, watchdog_feed, NULL);
}

static void daemon_load_settings(int argc, char **argv)
{
    const struct setting own_settings[] = {
        SETTING("port", port, "The port to listen on.", .fallback = own_row->default_port, .min = 1,
                .max = 65535),
        SETTING("database-connections", database_connections,
                "Connections to PostgreSQL that this copy keeps.",
                .fallback = own_row->default_connections, .min = 1, .max = 256),
        SETTING("check-config", check_only, "Check the settings, connect to nothing, and exit.",
                .flag_only = true),
        { 0 },
    };
    const struct program program = {
        self->name,
        self->summary,
        .tables = { own_settings, server_settings, log_settings, auth_settings,
                    database_url_settings, own_row->uses_redis ? redis_settings : NULL,
                    self->settings, self->has_driver_port ? driver_port_settings : NULL,
                    self->more_settings },
    };
    settings_load(&program, argc, argv);
}

int daemon_main(const struct daemon *daemon, int argc, char **argv)
{
    self = daemon;
    own_row = daemon_row_find(daemon->name);
    daemon_load_settings(argc, argv);
    log_start(daemon->name);

    /* These check their own settings, but connect to nothing until the loop runs, so that
     * --check-config can stop after them. */
    postgres_start(daemon->name, database_connections);
    if (own_row->uses_redis)
        redis_start();
    schema_version_watch();
    auth_start();
    streams_start();
    daemon->start();
    router_add(daemon->routes, daemon->is_overloaded);
    router_add(own_routes, NULL);
    server_prepare(port);
    if (daemon->has_driver_port)
        driver_port_prepare();
    if (check_only)
        return printf("%s: the settings are valid\n", daemon->name) < 0;

    log_info("starting", "version", FLAGFALL_VERSION);
    event_add(evsignal_new(loop_base(), SIGTERM, daemon_on_signal, NULL), NULL);
    event_add(evsignal_new(loop_base(), SIGINT, daemon_on_signal, NULL), NULL);
    timer_once(CHECK_MS, start_on_check, NULL);
    sd_notify(0, "STATUS=Waiting for PostgreSQL");
    watchdog_start();
    process_metrics_start();
    loop_run();
    workers_stop();
    log_info("stopped", "unfinished_requests", LOG_NUMBER(requests_in_flight()));
    return EXIT_SUCCESS;
}
