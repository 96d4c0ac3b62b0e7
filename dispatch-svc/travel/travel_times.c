/* Decides how long a quote or a round waits for OSRM, and falls back to the estimate when there is
 * no answer in time. */
#include "travel/travel_times.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "io/process/worker.h"
#include "travel/osrm.h"

/* A plan whose first run takes longer than RERUN_MAX_MS is not run again, since the round would
 * then outlast its lease on the city. */
enum { RUNS_MAX = 3, RERUN_MAX_MS = 500, TABLES_AT_ONCE = 8 };

static struct {
    const char *url;
    int64_t timeout_ms, table_size;
} osrm;

const struct setting osrm_settings[] = {
    SETTING("osrm-url", osrm.url,
            "An OSRM server for travel times. Without one they are estimated.", .optional = true),
    SETTING("osrm-timeout-ms", osrm.timeout_ms,
            "The longest wait for one reply from OSRM. A matching round waits twice that at most.",
            .fallback = "250", .min = 10, .max = 750),
    SETTING("osrm-table-size", osrm.table_size,
            "The most points in one table request: OSRM's --max-table-size, or fewer.",
            .fallback = "100", .min = 2, .max = 250),
    { 0 },
};

static struct metric legs = { "flagfall_travel_legs_total", METRIC_COUNTER,
                              "Travel times used while OSRM is set up, by their source." };

static void legs_count(size_t by_road, size_t estimated)
{
    series_add(metric_series(&legs, "source", "osrm"), (double)by_road);
    series_add(metric_series(&legs, "source", "estimate"), (double)estimated);
}

void osrm_start(void)
{
    if (!osrm.url)
        return;
    osrm_connect("osrm-url", osrm.url, osrm.timeout_ms);
    legs_count(0, 0);
}

struct leg_query {
    struct request *request;
    struct point from, to;
    leg_step then;
    struct leg leg; /* NAN until OSRM gives it */
};

static struct next leg_query_finish(const struct leg_query *query)
{
    bool by_road = !isnan(query->leg.duration_s);
    legs_count(by_road, !by_road);
    return query->then(query->request,
                       by_road ? query->leg : travel_estimate(query->from, query->to));
}

static void leg_query_on_route(void *query, bool answered)
{
    leg_query_finish(query);
}

struct next await_leg(struct request *request, struct point from, struct point to, leg_step then)
{
    if (!osrm.url)
        return then(request, travel_estimate(from, to));
    struct leg_query *query = ARENA_NEW(&request->arena, struct leg_query, 1);
    *query = (struct leg_query){ request, from, to, then, { NAN, NAN } };
    if (osrm_route(from, to, &query->leg, leg_query_on_route, query))
        return request_wait(request);
    return leg_query_finish(query);
}

struct planning {
    struct request *request;
    void (*plan)(struct request *request, struct travel_model *travel);
    planned_step then;
    struct leg_cache *cache; /* NULL without OSRM */
    int runs;
    int64_t ask_until_ms;
    size_t tables_sent, tables_awaited;
    bool learned; /* whether any table has been answered since the last run */
};

static bool planning_may_ask(const struct planning *planning)
{
    return planning->runs < RUNS_MAX && clock_steady_ms() < planning->ask_until_ms;
}

static void planning_work(void *context)
{
    struct planning *planning = context;
    struct leg_cache *cache = planning->cache;
    if (!cache) {
        planning->plan(planning->request, &estimated_travel);
        return;
    }
    int64_t started_ms = clock_steady_ms();
    cache->known_count = cache->estimated_count = 0;
    planning->plan(planning->request, &cache->travel);
    if (++planning->runs == 1 && clock_steady_ms() - started_ms <= RERUN_MAX_MS)
        planning->ask_until_ms = clock_steady_ms() + osrm.timeout_ms;
    if (planning_may_ask(planning))
        leg_cache_add_tables(cache, osrm.table_size);
}

static void planning_finish(const struct planning *planning)
{
    const struct leg_cache *cache = planning->cache;
    if (cache)
        legs_count(cache->known_count, cache->estimated_count);
    planning->then(planning->request, cache && cache->estimated_count == 0);
}

static void planning_on_table(void *context, bool answered);

static void planning_send_tables(struct planning *planning)
{
    struct leg_cache *cache = planning->cache;
    while (planning_may_ask(planning) && planning->tables_awaited < TABLES_AT_ONCE &&
           planning->tables_sent < cache->table_count) {
        if (osrm_table(&cache->tables[planning->tables_sent++], planning_on_table, planning))
            planning->tables_awaited++;
        else
            planning->ask_until_ms = 0;
    }
}

/* Called after each run and each reply. It sends more tables, runs the plan again, or finishes. */
static void planning_continue(void *context)
{
    struct planning *planning = context;
    planning_send_tables(planning);
    if (planning->tables_awaited > 0)
        return;
    if (!planning->learned) {
        planning_finish(planning);
        return;
    }
    planning->learned = false;
    worker_run(planning_work, planning_continue, planning);
}

static void planning_on_table(void *context, bool answered)
{
    struct planning *planning = context;
    planning->tables_awaited--;
    planning->learned |= answered;
    if (!answered)
        planning->ask_until_ms = 0;
    planning_continue(planning);
}

struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct travel_model *travel),
                       planned_step then)
{
    struct planning *planning = ARENA_NEW(&request->arena, struct planning, 1);
    *planning = (struct planning){ request, plan, then };
    if (osrm.url)
        planning->cache =
            arena_own(&request->arena, leg_cache_new(), (GDestroyNotify)leg_cache_free);
    worker_run(planning_work, planning_continue, planning);
    return request_wait(request);
}
