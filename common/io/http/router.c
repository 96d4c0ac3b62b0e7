/* Matches requests to routes, and keeps each route's metrics and its limit on requests at once. */
#include "io/http/router.h"

#include "api/limits/fair_share.h"
#include "api/metrics.h"
#include "base/clock.h"
#include "base/log.h"
#include "io/http/audit.h"
#include "io/process/job.h"

/* A copy of a table's row, with what is counted for it. `route` must come first, because a
 * request's pointer to its route is cast back to this. */
struct served_route {
    struct route route;
    int in_flight;
    struct caller_usage *slots;
    bool (*is_overloaded)(void);
    struct series *durations;
    struct series *outcomes[PROBLEM_COUNT];
};

static struct metric durations = { "flagfall_request_seconds", METRIC_HISTOGRAM,
                                   "Time from a request's first byte to its reply.",
                                   latency_bounds_s };
static struct metric replies = { "flagfall_requests_total", METRIC_COUNTER,
                                 "Replies, by route and by outcome: ok or a problem's code." };

static GPtrArray *served_routes;
static struct served_route unrouted = { { "", "" } };

static struct series *outcome_series(struct served_route *served, enum problem problem)
{
    if (!served->outcomes[problem])
        served->outcomes[problem] =
            metric_series(&replies, "method", served->route.method, "route", served->route.path,
                          "outcome", problem ? problem_code(problem) : "ok");
    return served->outcomes[problem];
}

void router_add(const struct route *routes, bool (*is_overloaded)(void))
{
    if (!served_routes)
        served_routes = g_ptr_array_new();
    for (const struct route *route = routes; route->method; route++) {
        struct served_route *served = g_new(struct served_route, 1);
        *served =
            (struct served_route){ *route, .is_overloaded = is_overloaded,
                                   .slots = route->at_once ? caller_usage_new() : NULL,
                                   .durations = metric_series(&durations, "method", route->method,
                                                              "route", route->path) };
        /* The series for success and for each 5xx start at 0, because Prometheus sees no increase
         * in a series that first appears with its failures already counted. */
        for (enum problem problem = PROBLEM_none; problem < PROBLEM_COUNT; problem++)
            if (!problem || problem_status(problem) >= 500)
                outcome_series(served, problem);
        g_ptr_array_add(served_routes, served);
    }
}

static void slot_release(void *context)
{
    const struct request *request = context;
    struct served_route *served = (struct served_route *)request->route;
    served->in_flight--;
    caller_usage_add(served->slots, &request->caller, -1);
}

/* A caller who holds as many slots as are still free gets no more. So however many greedy callers
 * there are, the last slot goes to somebody who has none. A route that only operators may call is
 * not shared out in this way. */
static bool share_is_used_up(const struct served_route *served, const struct caller *caller)
{
    if (caller->role == ROLE_SERVICE || served->route.roles == ROLE_OPERATOR)
        return false;
    int total = served->route.at_once;
    return caller_usage_count(served->slots, caller) >=
           MIN(fair_share(caller, total), total - served->in_flight);
}

static struct refusal slot_take(struct request *request)
{
    struct served_route *served = (struct served_route *)request->route;
    if (served->in_flight >= served->route.at_once)
        return (struct refusal){ PROBLEM_overloaded };
    if (share_is_used_up(served, &request->caller))
        return (struct refusal){ PROBLEM_rate_limited,
                                 "The caller has too many of these requests under way at once." };
    served->in_flight++;
    caller_usage_add(served->slots, &request->caller, 1);
    arena_own(&request->arena, request, slot_release);
    return (struct refusal){ PROBLEM_none };
}

static enum problem request_find_route(struct request *request)
{
    const char *method = strcmp(request->http.method, "HEAD") == 0 ? "GET" : request->http.method;
    const char *allowed = NULL;
    for (unsigned i = 0; i < served_routes->len; i++) {
        const struct route *route = g_ptr_array_index(served_routes, i);
        if ((request->is_public && !route->on_driver_port) ||
            !route_matches(route, request->http.head->str, NULL))
            continue;
        if (strcmp(route->method, method) == 0) {
            request->route = route;
            return PROBLEM_none;
        }
        allowed = allowed ? arena_printf(&request->arena, "%s, %s", allowed, route->method)
                          : route->method;
    }
    if (!allowed || request->is_public)
        return PROBLEM_not_found;
    request_add_header(request, "Allow", allowed);
    return PROBLEM_method_not_allowed;
}

const struct route *router_find(const char *method, const char *path)
{
    for (unsigned i = 0; i < served_routes->len; i++) {
        const struct route *route = g_ptr_array_index(served_routes, i);
        if (strcmp(route->method, method) == 0 && strcmp(route->path, path) == 0)
            return route;
    }
    return NULL;
}

/* Takes over the X-Request-Id that nginx or another daemon sent, if it is safe to log and echo. */
static void request_adopt_id(struct request *request)
{
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.";
    const char *id = http_header(&request->http, HEADER_REQUEST_ID);
    if (id && *id && strlen(id) < sizeof request->id && !id[strspn(id, allowed)])
        g_strlcpy(request->id, id, sizeof request->id);
}

struct refusal router_admit(struct request *request)
{
    if (!request->is_public)
        request_adopt_id(request);
    request->http.body_max = BODY_MAX;
    enum problem problem = request_find_route(request);
    if (problem && request->is_public)
        return (struct refusal){ problem, "The driver port serves only POST /v1/locations, GET "
                                          "/v1/drivers/me/link and trackers' addresses." };
    if (problem || request->route->roles == ROLE_NONE)
        return (struct refusal){ problem };
    if (!jobs_are_ready())
        return (struct refusal){ PROBLEM_unavailable, "The service is still starting." };
    struct refusal refusal = auth_admit(request);
    if (refusal.problem)
        return refusal;

    struct served_route *served = (struct served_route *)request->route;
    if (served->is_overloaded && !served->route.urgent && served->is_overloaded())
        return (struct refusal){ PROBLEM_overloaded };
    if (served->route.at_once)
        refusal = slot_take(request);
    request->urgent = served->route.urgent;
    if (served->route.body_max && !refusal.problem)
        request->http.body_max = served->route.body_max;
    return refusal;
}

enum problem router_problem(const struct request *request, enum problem problem)
{
    bool will_pass = problem == PROBLEM_rate_limited || problem == PROBLEM_request_timeout;
    return will_pass && request->route && request->route->takes_4xx_as_final ? PROBLEM_overloaded
                                                                             : problem;
}

/* Refusals for load are not logged, since logging a flood would add to it, and nor is anything that
 * a stranger sends to the driver port. The metrics count them. */
static bool reply_is_logged(const struct request *request, const struct reply *reply)
{
    const struct route *route = request->route;
    if (request->is_public && !*request->caller.id)
        return false;
    bool is_quiet = route && route->quiet;
    if (reply->problem && !(reply->status == 409 && is_quiet))
        return reply->problem != PROBLEM_rate_limited && reply->problem != PROBLEM_overloaded &&
               reply->problem != PROBLEM_unavailable;
    return route && !is_quiet;
}

/* The route's pattern is logged, not the target, which may hold coordinates. */
void router_account(const struct request *request, const struct reply *reply)
{
    const struct route *route = request->route;
    struct served_route *served = (struct served_route *)route;
    int64_t duration_us = clock_steady_us() - request->started_us;
    const char *code = reply->problem ? problem_code(reply->problem) : NULL;
    if (served && !request->stream)
        series_observe(served->durations, (double)duration_us / 1e6);
    series_add(outcome_series(served ? served : &unrouted, reply->problem), 1);

    audit_end(request, reply);
    if (!reply_is_logged(request, reply))
        return;
    const struct caller *caller = request->caller.role ? &request->caller : NULL;
    log_write(reply->status >= 500 ? "error" : "info",
              (const char *[]){ "event",       "request",
                                "request_id",  request->id,
                                "method",      request->http.method,
                                "route",       route ? route->path : NULL,
                                "status",      LOG_NUMBER(reply->status),
                                "code",        code,
                                "role",        caller ? role_name(caller->role) : NULL,
                                "caller",      caller ? caller->id : NULL,
                                "duration_ms", LOG_NUMBER((double)duration_us / 1000),
                                "cause",       request->cause,
                                NULL });
}
