/* Sends requests to OSRM. Each call gets a struct request of its own, so that its failure does not
 * end the quote or the round that asked. */
#include "travel/osrm.h"

#include "base/clock.h"
#include "base/settings.h"
#include "io/dependency.h"
#include "io/outbound/fetch.h"
#include "travel/core/osrm_protocol.h"

struct call {
    struct dependency *service;
    struct request *request;
    int64_t sent_us;
    osrm_done done;
    void *context;

    /* Either a table, or a leg and its ends. */
    struct travel_table *table;
    struct leg *leg;
    struct point from, to;
    char **polyline;
};

/* The two services have separate breakers, because tables can be too big or too slow while routes
 * still work. */
static struct {
    struct dependency routes, tables;
    char *url;
    int64_t timeout_ms;
} osrm;

void osrm_connect(const char *setting, const char *url, int64_t timeout_ms)
{
    if (!g_regex_match_simple("^https?://([^/?#\\s]*@)?[^/?#@:\\s][^?#@\\s]*\\z", url, 0, 0) ||
        !g_uri_is_valid(url, G_URI_FLAGS_NONE, NULL))
        settings_refuse(setting, "must be an address like http://HOST:PORT, with no query");
    osrm.url = g_strndup(url, strlen(url) - (g_str_has_suffix(url, "/") ? 1 : 0));
    osrm.timeout_ms = timeout_ms;
    dependency_init(&osrm.routes, "osrm-route");
    dependency_init(&osrm.tables, "osrm-table");
}

static const char *call_read(const struct call *call, const struct fetch_result *fetched)
{
    if (fetched->fault)
        return fetched->fault;
    if (call->table)
        return osrm_table_read(fetched->status, fetched->body, call->table);
    if (call->polyline)
        *call->polyline = g_strdup(osrm_route_line(fetched->body));
    return osrm_route_read(fetched->status, fetched->body, call->from, call->to, call->leg);
}

static void call_on_fetched(const struct fetch_result *fetched, void *context)
{
    /* a copy, since the original ends with its request */
    struct call call = *(struct call *)context;
    const char *fault = call_read(&call, fetched);
    if (fault) {
        dependency_failed(call.service, call.request, PROBLEM_unavailable, fault);
    } else {
        dependency_answered(call.service, call.request, call.sent_us);
        reply_empty(call.request);
    }
    if (call.done)
        call.done(call.context, !fault);
}

static void *call_copy(struct call *call, const void *original, size_t size)
{
    return arena_own(&call->request->arena, g_memdup2(original, size), g_free);
}

static void travel_table_end(void *table)
{
    g_free(((struct travel_table *)table)->durations_s);
}

/* A probe of a service that is down outlives its caller, so it must write to copies. */
static void call_detach(struct call *call)
{
    call->done = NULL;
    call->polyline = NULL;
    struct travel_table *table = call->table;
    if (!table) {
        call->leg = ARENA_NEW(&call->request->arena, struct leg, 1);
        return;
    }
    struct travel_table copy = {
        call_copy(call, table->sources, table->source_count * sizeof(struct point)),
        call_copy(call, table->destinations, table->destination_count * sizeof(struct point)),
        table->source_count,
        table->destination_count,
    };
    call->table =
        arena_own(&call->request->arena, call_copy(call, &copy, sizeof copy), travel_table_end);
}

/* Returns whether the caller should wait. Nobody waits for the breaker's probes: they fall due more
 * often than rounds do, so every round would wait for a hung OSRM to time out. */
static bool call_send(struct call wanted)
{
    if (!dependency_admits(wanted.service))
        return false;
    wanted.request = request_new();
    wanted.sent_us = clock_steady_us();
    struct call *call = call_copy(&wanted, &wanted, sizeof wanted);
    bool is_probe = call->service->in_outage;
    if (is_probe)
        call_detach(call);

    g_autofree char *path = call->table ? osrm_table_path(call->table)
                                        : osrm_route_path(call->from, call->to, call->polyline);
    g_autofree char *url = g_strconcat(osrm.url, path, NULL);
    fetch_start(&(struct fetch){ "GET", url, .timeout_ms = osrm.timeout_ms }, call_on_fetched,
                call);
    return !is_probe;
}

bool osrm_route(struct point from, struct point to, struct leg *leg, char **polyline,
                osrm_done done, void *context)
{
    return call_send((struct call){ &osrm.routes, .done = done, .context = context, .leg = leg,
                                    .from = from, .to = to, .polyline = polyline });
}

bool osrm_table(struct travel_table *table, osrm_done done, void *context)
{
    return call_send(
        (struct call){ &osrm.tables, .done = done, .context = context, .table = table });
}
