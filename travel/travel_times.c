/* Asks the maps first. For the rest it decides how long to wait for OSRM, and falls back to the
 * estimate when there is no answer in time. */
#include "travel/travel_times.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "base/formats/polyline.h"
#include "io/process/worker.h"
#include "travel/maps/map_sync.h"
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
            "An OSRM server, for travel times where there is no map. Without one they are "
            "estimated.",
            .optional = true),
    SETTING("osrm-timeout-ms", osrm.timeout_ms,
            "The longest wait for one reply from OSRM. A matching round waits twice that at most.",
            .fallback = "250", .min = 10, .max = 750),
    SETTING("osrm-table-size", osrm.table_size,
            "The most points in one table request: OSRM's --max-table-size, or fewer.",
            .fallback = "100", .min = 2, .max = 250),
    { 0 },
};

/* A table with more points than this is worked out on a worker. */
enum { TABLE_ON_LOOP_POINTS = 64 };

static struct metric legs = { "flagfall_travel_legs_total", METRIC_COUNTER,
                              "Travel times that were used, by their source." };
static struct series *legs_by_source[SOURCE_COUNT];

void travel_start(const struct map_layer *const *layers)
{
    for (enum travel_source source = 0; source < SOURCE_COUNT; source++)
        legs_by_source[source] = metric_series(&legs, "source", travel_sources[source]);
    map_sync_start(layers);
    if (osrm.url)
        osrm_connect("osrm-url", osrm.url, osrm.timeout_ms);
}

struct way_query {
    struct request *request;
    struct way_question question;
    way_step then;
    struct leg leg; /* NAN until OSRM gives it */
    char *polyline;
};

static struct next way_query_finish(const struct way_query *query)
{
    struct arena *arena = &query->request->arena;
    const struct way_question *question = &query->question;
    struct way way = { query->leg, SOURCE_OSRM, arena_own(arena, query->polyline, g_free) };
    if (isnan(way.leg.duration_s))
        way = (struct way){ travel_estimate(question->from, question->to), SOURCE_ESTIMATE };
    if (question->wants_line && !way.polyline) {
        struct polyline straight = polyline_begin(question->from);
        way.polyline = arena_own(arena, polyline_end(&straight, question->to), g_free);
    }
    series_add(legs_by_source[way.source], 1);
    return query->then(query->request, &way);
}

static void way_query_on_route(void *query, bool answered)
{
    way_query_finish(query);
}

struct next await_way(struct request *request, struct way_question question, way_step then)
{
    struct way way;
    if (map_way_find(city_maps_hold(&request->arena), &question, &request->arena, &way)) {
        series_add(legs_by_source[SOURCE_MAP], 1);
        return then(request, &way);
    }
    struct way_query *query = ARENA_NEW(&request->arena, struct way_query, 1);
    *query = (struct way_query){ request, question, then, { NAN, NAN } };
    if (osrm.url &&
        osrm_route(question.from, question.to, &query->leg,
                   question.wants_line ? &query->polyline : NULL, way_query_on_route, query))
        return request_wait(request);
    return way_query_finish(query);
}

/* A computation that needs many times. With OSRM it runs more than once: each run shows which times
 * are needed, and the next run has them. */
struct planning {
    struct travel_model estimate; /* counts its answers, and must come first */
    struct request *request;
    void (*run)(struct planning *planning);
    planned_step then;
    size_t counts[SOURCE_COUNT]; /* of the times in the last run */

    /* It is either a plan or a table. */
    void (*plan)(struct request *request, struct travel_model *travel);
    struct map_travel *maps;
    struct sourced_table *table;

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
    int64_t started_ms = clock_steady_ms();
    planning->run(planning);
    if (!cache)
        return;
    planning->counts[SOURCE_OSRM] = cache->known_count;
    planning->counts[SOURCE_ESTIMATE] = cache->estimated_count;
    cache->known_count = cache->estimated_count = 0;
    if (++planning->runs == 1 && clock_steady_ms() - started_ms <= RERUN_MAX_MS)
        planning->ask_until_ms = clock_steady_ms() + osrm.timeout_ms;
    if (planning_may_ask(planning))
        leg_cache_add_tables(cache, osrm.table_size);
}

static void planning_finish(const struct planning *planning)
{
    enum travel_source least = SOURCE_ESTIMATE;
    for (int source = SOURCE_COUNT - 1; source >= 0; source--) {
        series_add(legs_by_source[source], (double)planning->counts[source]);
        least = planning->counts[source] > 0 ? (enum travel_source)source : least;
    }
    planning->then(planning->request, least);
}

static void planning_on_table(void *context, bool answered);

static void planning_send_tables(struct planning *planning)
{
    struct leg_cache *cache = planning->cache;
    while (cache && planning_may_ask(planning) && planning->tables_awaited < TABLES_AT_ONCE &&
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

static double planning_estimate_s(struct travel_model *travel, struct place from, struct place to)
{
    ((struct planning *)travel)->counts[SOURCE_ESTIMATE]++;
    return travel_estimate(from.point, to.point).duration_s;
}

static struct planning *planning_new(struct request *request, void (*run)(struct planning *),
                                     planned_step then)
{
    struct arena *arena = &request->arena;
    struct planning *planning = ARENA_NEW(arena, struct planning, 1);
    *planning = (struct planning){ { planning_estimate_s }, request, run, then };
    if (osrm.url)
        planning->cache = arena_own(arena, leg_cache_new(), (GDestroyNotify)leg_cache_free);
    planning->maps =
        map_travel_new(city_maps_hold(arena), clock_wall_ms(),
                       osrm.url ? &planning->cache->travel : &planning->estimate, arena);
    return planning;
}

static void plan_run(struct planning *planning)
{
    planning->maps->known_count = 0;
    planning->plan(planning->request, &planning->maps->travel);
    planning->counts[SOURCE_MAP] = planning->maps->known_count;
}

struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct travel_model *travel),
                       planned_step then)
{
    struct planning *planning = planning_new(request, plan_run, then);
    planning->plan = plan;
    worker_run(planning_work, planning_continue, planning);
    return request_wait(request);
}

static void table_ask_maps(struct planning *planning)
{
    struct sourced_table *table = planning->table;
    size_t cells = table->times.source_count * table->times.destination_count;
    for (size_t cell = 0; cell < cells; cell++)
        table->times.durations_s[cell] = NAN;
    map_table_fill(planning->maps->maps, table->at_ms, &table->times);
    for (size_t cell = 0; cell < cells; cell++) {
        bool is_known = !isnan(table->times.durations_s[cell]);
        table->sources[cell] = is_known ? SOURCE_MAP : SOURCE_ESTIMATE;
        planning->counts[SOURCE_MAP] += is_known;
    }
}

static void table_run(struct planning *planning)
{
    const struct travel_table *times = &planning->table->times;
    uint8_t *sources = planning->table->sources;
    if (planning->runs == 0)
        table_ask_maps(planning);
    for (size_t cell = 0; cell < times->source_count * times->destination_count; cell++) {
        if (sources[cell] == SOURCE_MAP)
            continue;
        struct point from = times->sources[cell / times->destination_count];
        struct point to = times->destinations[cell % times->destination_count];
        double time_s = planning->cache ? leg_cache_ask(planning->cache, from, to) : NAN;
        sources[cell] = isnan(time_s) ? SOURCE_ESTIMATE : SOURCE_OSRM;
        times->durations_s[cell] =
            isnan(time_s) ? planning_estimate_s(&planning->estimate, (struct place){ from },
                                                (struct place){ to })
                          : time_s;
    }
}

struct next await_table(struct request *request, struct sourced_table *table, planned_step then)
{
    struct planning *planning = planning_new(request, table_run, then);
    size_t rows = table->times.source_count, columns = table->times.destination_count;
    planning->table = table;
    table->times.durations_s = ARENA_NEW(&request->arena, double, rows *columns);
    table->sources = ARENA_NEW(&request->arena, uint8_t, rows * columns);
    struct next waiting = request_wait(request);
    if (rows + columns > TABLE_ON_LOOP_POINTS) {
        worker_run(planning_work, planning_continue, planning);
    } else {
        planning_work(planning);
        planning_continue(planning);
    }
    return waiting;
}
