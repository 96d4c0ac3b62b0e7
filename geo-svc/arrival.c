/* The slow path: moves a driver's home to a new area, and brings their state along.
 *
 * The fix is stored already, in a record that no search sees. A state that trip-svc sends before
 * home has moved is read from home here, and one sent after finds the record, so none is missed.
 * If any step is cut short the record stays unsettled, and the next report comes this way again. */
#include "base/clock.h"
#include "keys.h"
#include "locations.h"

static void redis_leave(struct redis_call *call, const char *area, const char *driver)
{
    redis_area_script(call, "geo/leave.lua", area);
    redis_text(call, driver);
}

static struct next arrival_on_done(struct request *request, const redis_value *values)
{
    return location_reply(request, ((const struct location *)request->state)->work);
}

static struct next arrival_on_left(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    if (!value_integer(values[0]))
        return location_arrive(request);

    /* This was a late fix from before the driver crossed the border. */
    report_outranked(&location->report);
    struct redis_call *call = redis_call_new(request);
    redis_leave(call, location->area, request->caller.id);
    return await_redis(call, arrival_on_done);
}

static struct next arrival_on_home(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    const char *driver = request->caller.id;
    struct home home = home_read(values[0], &request->arena);
    if (!home.state)
        return request_fail(request, PROBLEM_internal_error, "a home key is damaged");
    location->work = home.work;

    struct redis_call *call = redis_call_new(request);
    bool from_elsewhere = *home.area && strcmp(home.area, location->area) != 0;
    if (from_elsewhere)
        redis_leave(call, home.area, driver);
    if (from_elsewhere && g_strcmp0(home.area, location->left_area) != 0) {
        /* Home has not moved. It will once the old area agrees that its fix is the older. */
        location->left_area = home.area;
        redis_integer(call, clock_wall_ms());
        redis_integer(call, location->report.newest.at_ms);
        return await_redis(call, arrival_on_left);
    }
    redis_settle(call, location->area, driver, home.state, home.work);
    return await_redis(call, arrival_on_done);
}

struct next location_arrive(struct request *request)
{
    const struct location *location = request->state;
    char state[STATE_SIZE];
    state_pack(&first_state, state);

    struct redis_call *call = redis_call_new(request);
    redis_script(call, "geo/home_move.lua", 1);
    redis_home_key(call, request->caller.id);
    redis_text(call, location->area);
    redis_text(call, location->left_area ? location->left_area : "");
    redis_bytes(call, state, sizeof state);
    redis_command(call, "SADD");
    redis_text(call, AREAS_KEY);
    redis_text(call, location->area);
    return await_redis(call, arrival_on_home);
}
