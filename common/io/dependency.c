/* Records the health of every dependency in the same way. An outage logs one line at its start and
 * one at its end, rather than one for each failed call. */
#include "io/dependency.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/log.h"

static struct metric durations = { "flagfall_dependency_call_seconds", METRIC_HISTOGRAM,
                                   "Time for a store or another daemon to answer.",
                                   latency_bounds_s };
static struct metric failures = { "flagfall_dependency_failures_total", METRIC_COUNTER,
                                  "Calls that a store or another daemon did not answer." };
static struct metric open_breakers = { "flagfall_breaker_open", METRIC_GAUGE,
                                       "1 while calls to the dependency are being refused." };

static GSList *dependencies;

void dependency_init(struct dependency *dependency, const char *name)
{
    *dependency = (struct dependency){
        .name = name,
        .durations = metric_series(&durations, "dependency", name),
        .failures = metric_series(&failures, "dependency", name),
        .open = metric_series(&open_breakers, "dependency", name),
    };
    dependencies = g_slist_append(dependencies, dependency);
}

json_t *dependencies_json(void)
{
    json_t *states = json_object();
    for (const GSList *at = dependencies; at; at = at->next) {
        const struct dependency *dependency = at->data;
        json_object_set_new(states, dependency->name,
                            json_string(dependency->in_outage ? "down" : "up"));
    }
    return states;
}

bool dependency_admits(struct dependency *dependency)
{
    return breaker_admits(&dependency->breaker, clock_steady_ms());
}

void dependency_lost(struct dependency *dependency, const char *cause)
{
    if (!dependency->in_outage)
        log_warning("dependency_down", "dependency", dependency->name, "cause", cause);
    dependency->in_outage = true;
    series_set(dependency->open, 1);
}

void dependency_restored(struct dependency *dependency)
{
    if (dependency->in_outage)
        log_info("dependency_up", "dependency", dependency->name);
    dependency->in_outage = false;
    breaker_succeed(&dependency->breaker);
    series_set(dependency->open, 0);
}

void dependency_answered(struct dependency *dependency, struct request *request, int64_t sent_us)
{
    request->on_failure = NULL;
    series_observe(dependency->durations, (double)(clock_steady_us() - sent_us) / 1e6);
    dependency_restored(dependency);
}

struct next dependency_failed(struct dependency *dependency, struct request *request,
                              enum problem problem, const char *cause)
{
    series_add(dependency->failures, 1);
    /* An internal error shows that the dependency is answering, and one bad request must not open
     * the breaker for all the others. */
    if (problem != PROBLEM_internal_error && breaker_fail(&dependency->breaker, clock_steady_ms()))
        dependency_lost(dependency, cause);
    return request_fail(request, problem,
                        arena_printf(&request->arena, "%s: %s", dependency->name, cause));
}

struct next dependency_refused(const struct dependency *dependency, struct request *request,
                               enum problem problem)
{
    const char *state = problem == PROBLEM_overloaded ? "has too many calls waiting" : "is down";
    return request_fail(request, problem,
                        arena_printf(&request->arena, "%s %s", dependency->name, state));
}
