/* Frees the memory of silent drivers, a slice at a time. Searches have already stopped seeing them.
 */
#include "api/city.h"
#include "api/metrics.h"
#include "base/clock.h"
#include "keys.h"
#include "routes.h"
#include "settings.h"

enum { SWEEP_INTERVAL_MS = 250 };

static struct next sweep_on_swept(struct request *request, const redis_value *values)
{
    static struct metric reporting = {
        "flagfall_drivers_reporting", METRIC_GAUGE,
        "Drivers with a position in Redis. Every copy gives the same figure."
    };
    int64_t drivers = 0;
    for (size_t i = 0; i < *(const size_t *)request->state; i++)
        drivers += value_integer(values[i]);
    series_set(metric_series(&reporting), (double)drivers);
    return job_done(request);
}

/* A whole pass takes half the time for which a fix is fresh. */
static struct next sweep_on_areas(struct request *request, const redis_value *values)
{
    size_t *swept = request->state = ARENA_NEW(&request->arena, size_t, 1);
    int64_t fresh_ms = settings.fresh_s * 1000;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < value_count(values[0]); i++) {
        redis_value area = value_item(values[0], i);
        if (value_length(area) > CITY_ID_MAX)
            continue;
        redis_script(call, "geo/sweep.lua", 3);
        redis_area_key(call, value_text(area), "drivers");
        redis_area_key(call, value_text(area), "work");
        redis_area_key(call, value_text(area), "cursor");
        redis_integer(call, clock_wall_ms() - fresh_ms);
        redis_integer(call, fresh_ms / 2 / SWEEP_INTERVAL_MS);
        ++*swept;
    }
    return await_redis(call, sweep_on_swept);
}

static struct next sweep_run(struct request *request)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "SMEMBERS");
    redis_text(call, AREAS_KEY);
    return await_redis(call, sweep_on_areas);
}

struct job sweep_job = { "sweep", SWEEP_INTERVAL_MS, sweep_run };
