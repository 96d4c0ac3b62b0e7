/* Frees the memory of silent drivers, a slice at a time. Searches have already stopped seeing them.
 */
#include "api/city.h"
#include "base/clock.h"
#include "census.h"
#include "keys.h"
#include "routes.h"
#include "settings.h"

enum { SWEEP_INTERVAL_MS = 250, RUNS_PER_ROLL_CALL = 8 };

/* The areas that had drivers at the last look. The rest are looked at only in a roll call. */
static json_t *inhabited;

static struct next sweep_on_swept(struct request *request, const redis_value *values)
{
    json_t *areas = request->state;
    json_auto_t *drivers = json_object();
    json_decref(inhabited);
    inhabited = json_array();
    for (size_t i = 0; i < json_array_size(areas); i++) {
        json_t *area = json_array_get(areas, i);
        if (value_integer(values[i]) == 0)
            continue;
        json_array_append(inhabited, area);
        json_object_set_new(drivers, json_string_value(area),
                            json_integer(value_integer(values[i])));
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

/* Takes the reference. A whole pass takes as long as a fix stays fresh. */
static struct next sweep_areas(struct request *request, json_t *areas)
{
    request->state = json_keep(&request->arena, areas);
    int64_t fresh_ms = settings.fresh_s * 1000;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < json_array_size(areas); i++) {
        const char *area = json_string_value(json_array_get(areas, i));
        redis_script(call, "geo/sweep.lua", 3);
        redis_area_key(call, area, "drivers");
        redis_area_key(call, area, "work");
        redis_area_key(call, area, "cursor");
        redis_integer(call, clock_wall_ms() - fresh_ms);
        redis_integer(call, fresh_ms / SWEEP_INTERVAL_MS);
    }
    request->on_failure = sweep_on_failure;
    return await_redis(call, sweep_on_swept);
}

static struct next sweep_on_roll_call(struct request *request, const redis_value *values)
{
    json_t *areas = json_array();
    for (size_t i = 0; i < value_count(values[0]); i++)
        if (value_length(value_item(values[0], i)) <= CITY_ID_MAX)
            json_array_append_new(areas, json_string(value_text(value_item(values[0], i))));
    return sweep_areas(request, areas);
}

static struct next sweep_run(struct request *request)
{
    static unsigned runs;
    if (runs++ % RUNS_PER_ROLL_CALL != 0)
        return sweep_areas(request, json_incref(inhabited));
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "SMEMBERS");
    redis_text(call, AREAS_KEY);
    request->on_failure = sweep_on_failure;
    return await_redis(call, sweep_on_roll_call);
}

struct job sweep_job = { "sweep", SWEEP_INTERVAL_MS, sweep_run };
