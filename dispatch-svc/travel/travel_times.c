/* How long a request waits for OSRM, and what it gets when OSRM has no answer. */
#include "travel/travel_times.h"

#include "api/metrics.h"
#include "base/clock.h"
#include "io/process/worker.h"
#include "travel/osrm.h"

/* A plan that is slower than RERUN_MAX_MS is not run again, which would outlast a round's lease. */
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

struct inquiry {
    struct request *request;
    struct point from, to;
    leg_step then;
    struct leg leg; /* NAN until OSRM gives it */
};

static struct next inquiry_finish(const struct inquiry *inquiry)
{
    bool by_road = !isnan(inquiry->leg.duration_s);
    legs_count(by_road, !by_road);
    return inquiry->then(inquiry->request,
                         by_road ? inquiry->leg : travel_estimate(inquiry->from, inquiry->to));
}

static void inquiry_on_route(void *inquiry, bool answered)
{
    inquiry_finish(inquiry);
}

struct next await_leg(struct request *request, struct point from, struct point to, leg_step then)
{
    if (!osrm.url)
        return then(request, travel_estimate(from, to));
    struct inquiry *inquiry = ARENA_NEW(&request->arena, struct inquiry, 1);
    *inquiry = (struct inquiry){ request, from, to, then, { NAN, NAN } };
    if (osrm_route(from, to, &inquiry->leg, inquiry_on_route, inquiry))
        return request_wait(request);
    return inquiry_finish(inquiry);
}

struct planning {
    struct request *request;
    void (*plan)(struct request *request, struct travel_model *travel);
    planned_step then;
    struct timetable *timetable; /* NULL without OSRM */
    int runs;
    int64_t ask_until_ms;
    size_t tables_sent, tables_awaited;
    bool learned; /* something since the last run */
};

static bool planning_may_ask(const struct planning *planning)
{
    return planning->runs < RUNS_MAX && clock_steady_ms() < planning->ask_until_ms;
}

static void planning_work(void *context)
{
    struct planning *planning = context;
    struct timetable *timetable = planning->timetable;
    if (!timetable) {
        planning->plan(planning->request, &estimated_travel);
        return;
    }
    int64_t started_ms = clock_steady_ms();
    timetable->known_count = timetable->estimated_count = 0;
    planning->plan(planning->request, &timetable->travel);
    if (++planning->runs == 1 && clock_steady_ms() - started_ms <= RERUN_MAX_MS)
        planning->ask_until_ms = clock_steady_ms() + osrm.timeout_ms;
    if (planning_may_ask(planning))
        timetable_extend(timetable, osrm.table_size);
}

static void planning_finish(const struct planning *planning)
{
    const struct timetable *timetable = planning->timetable;
    if (timetable)
        legs_count(timetable->known_count, timetable->estimated_count);
    planning->then(planning->request, timetable && timetable->estimated_count == 0);
}

static void planning_on_table(void *context, bool answered);

static void planning_send_tables(struct planning *planning)
{
    struct timetable *timetable = planning->timetable;
    while (planning_may_ask(planning) && planning->tables_awaited < TABLES_AT_ONCE &&
           planning->tables_sent < timetable->table_count) {
        if (osrm_table(&timetable->tables[planning->tables_sent++], planning_on_table, planning))
            planning->tables_awaited++;
        else
            planning->ask_until_ms = 0;
    }
}

/* After each run, and after each reply. */
static void planning_go_on(void *context)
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
    worker_run(planning_work, planning_go_on, planning);
}

static void planning_on_table(void *context, bool answered)
{
    struct planning *planning = context;
    planning->tables_awaited--;
    planning->learned |= answered;
    if (!answered)
        planning->ask_until_ms = 0;
    planning_go_on(planning);
}

struct next await_plan(struct request *request,
                       void (*plan)(struct request *request, struct travel_model *travel),
                       planned_step then)
{
    struct planning *planning = ARENA_NEW(&request->arena, struct planning, 1);
    *planning = (struct planning){ request, plan, then };
    if (osrm.url)
        planning->timetable =
            arena_own(&request->arena, timetable_new(), (GDestroyNotify)timetable_free);
    worker_run(planning_work, planning_go_on, planning);
    return request_wait(request);
}
