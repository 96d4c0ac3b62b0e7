/* Frees the memory of silent drivers, a slice at a time. Searches already pass them over. */
#include "api/domain/city.h"
#include "base/clock.h"
#include "drivers/areas.h"
#include "drivers/counts.h"
#include "routes.h"
#include "settings.h"
#include "store/store.h"

enum { SWEEP_INTERVAL_MS = 250, RUNS_PER_ROLL_CALL = 8 };

static struct next sweep_on_swept(struct request *request, const redis_value *values)
{
    json_t *areas = request->state;
    json_auto_t *drivers = json_object();
    for (size_t i = 0; i < json_array_size(areas); i++) {
        const char *area = json_string_value(json_array_get(areas, i));
        if (values[i])
            area_note(area, value_integer(values[i]) > 0);
        json_object_set_new(drivers, area,
                            values[i] ? json_integer(value_integer(values[i])) : json_null());
    }
    /* A sweep of no areas succeeds without asking Redis. */
    census_note(redis_is_up() ? json_incref(drivers) : NULL);
    return job_done(request);
}

static struct next sweep_on_failure(struct request *request, enum problem problem)
{
    census_note(NULL);
    return reply_problem(request, problem, NULL);
}

/* A whole pass takes as long as a fix stays fresh. */
static struct next sweep_areas(struct request *request)
{
    const json_t *areas = request->state = json_keep(&request->arena, areas_inhabited());
    int64_t fresh_ms = settings.fresh_s * 1000;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < json_array_size(areas); i++) {
        redis_area_script(call, "geo/sweep.lua", json_string_value(json_array_get(areas, i)));
        redis_integer(call, clock_wall_ms() - fresh_ms);
        redis_integer(call, fresh_ms / SWEEP_INTERVAL_MS);
    }
    request->on_failure = sweep_on_failure;
    return await_redis(call, sweep_on_swept);
}

/* Finds the areas that other copies have seen. Their list may have been lost with its shard. */
static struct next sweep_on_roll_call(struct request *request, const redis_value *values)
{
    for (size_t i = 0; i < value_count(values[0]); i++)
        if (value_length(value_item(values[0], i)) <= CITY_ID_MAX)
            area_note(value_text(value_item(values[0], i)), true);
    if (redis_has_shards())
        areas_note_cities();
    return sweep_areas(request);
}

static struct next sweep_run(struct request *request)
{
    static unsigned runs;
    if (runs++ % RUNS_PER_ROLL_CALL != 0)
        return sweep_areas(request);
    struct redis_call *call = redis_partial_call_new(request);
    redis_share_areas(call);
    request->on_failure = sweep_on_failure;
    return await_redis(call, sweep_on_roll_call);
}

struct job sweep_job = { "sweep", SWEEP_INTERVAL_MS, sweep_run };
