/* Deletes the records of drivers who have stopped reporting, a slice of each area at a time. That
 * only frees memory, since searches pass over stale records anyway. The sweep also counts each
 * area's drivers, for Prometheus and for `flagfall status`. */
#include <math.h>

#include "api/metrics.h"
#include "cities/city_index.h"
#include "drivers/areas.h"
#include "drivers/routes.h"
#include "settings.h"
#include "store/store.h"

enum { SWEEP_INTERVAL_MS = 250, RUNS_PER_AREAS_EXCHANGE = 8 };

static json_t *by_area;
static int64_t total;
static bool knows_total;

/* Takes the reference to {area: drivers}. NULL means that no count is known, and a JSON null that
 * one area's is not. */
static void counts_set(json_t *drivers_by_area)
{
    static struct metric reporting = {
        "flagfall_drivers_reporting", METRIC_GAUGE,
        "Drivers with a position in Redis. Every copy gives the same figure."
    };
    json_decref(by_area);
    by_area = drivers_by_area;
    total = 0;
    knows_total = by_area != NULL;
    const char *area = NULL;
    json_t *drivers = NULL;
    json_object_foreach (by_area, area, drivers) {
        total += json_integer_value(drivers);
        knows_total &= !json_is_null(drivers);
    }
    series_set(metric_series(&reporting), knows_total ? (double)total : NAN);
}

static json_t *city_count_json(const char *id)
{
    bool is_known = by_area && !json_is_null(json_object_get(by_area, id));
    return is_known ? json_integer(json_get_integer(by_area, id)) : NULL;
}

/* This answers from memory, so that the cities are listed even while PostgreSQL and Redis are
 * down. */
struct next driver_counts_get(struct request *request, const void *input)
{
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    json_t *cities = json_object();
    for (const struct city *city = all; city < all + count; city++)
        json_object_set_new(cities, city->id,
                            json_pack("{s:s?, s:o*}", "name", json_get_text(city->settings, "name"),
                                      "drivers_reporting", city_count_json(city->id)));
    return reply_json(request, 200,
                      json_pack("{s:o, s:o*}", "cities", cities, "drivers_reporting",
                                knows_total ? json_integer(total) : NULL));
}

static struct next sweep_on_swept(struct request *request, const int64_t *remaining)
{
    const json_t *areas = request->state;
    json_auto_t *drivers = json_object();
    for (size_t i = 0; i < json_array_size(areas); i++) {
        const char *area = json_string_value(json_array_get(areas, i));
        bool is_known = remaining[i] != UNREACHED;
        if (is_known)
            area_note(area, remaining[i] > 0);
        json_object_set_new(drivers, area, is_known ? json_integer(remaining[i]) : json_null());
    }
    /* A sweep of no areas succeeds without asking Redis, which may be down. */
    counts_set(store_is_up() ? json_incref(drivers) : NULL);
    return job_done(request);
}

static struct next sweep_on_failure(struct request *request, enum problem problem)
{
    counts_set(NULL);
    return reply_problem(request, problem, NULL);
}

/* A whole pass over an area takes as long as a fix stays fresh. */
static struct next sweep_areas(struct request *request)
{
    const json_t *areas = request->state = json_keep(&request->arena, areas_with_drivers());
    request->on_failure = sweep_on_failure;
    return store_areas_sweep(request, areas, fresh_cutoff_ms(),
                             settings.fresh_s * 1000 / SWEEP_INTERVAL_MS, sweep_on_swept);
}

static struct next sweep_run(struct request *request)
{
    static unsigned runs;
    if (runs++ % RUNS_PER_AREAS_EXCHANGE != 0)
        return sweep_areas(request);
    request->on_failure = sweep_on_failure;
    return await_areas_exchange(request, sweep_areas);
}

struct job sweep_job = { "sweep", SWEEP_INTERVAL_MS, sweep_run };
