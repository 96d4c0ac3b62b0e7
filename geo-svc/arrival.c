/* The slow path: moves a driver's home to a new area, and brings their state along.
 *
 * The fix is stored already, in a record that no search sees. A state that trip-svc sends before
 * home has moved is read from home here, and one sent after finds the record, so none is missed.
 * If any step is cut short the record stays unsettled, and the next report comes this way again. */
#include "areas.h"
#include "base/clock.h"
#include "epoch.h"
#include "keys.h"
#include "locations.h"

enum { RESTARTS_MAX = 4 };

static void redis_leave(struct redis_call *call, const char *area, const char *driver)
{
    redis_area_script(call, "geo/leave.lua", area);
    redis_text(call, driver);
}

/* Leaves, unless the area has a newer fix than the report's. */
static void redis_leave_if_older(struct redis_call *call, const char *area,
                                 const struct request *request)
{
    redis_leave(call, area, request->caller.id);
    redis_integer(call, clock_wall_ms());
    redis_integer(call, ((const struct location *)request->state)->report.newest.at_ms);
}

static struct next arrival_on_done(struct request *request, const redis_value *values)
{
    return location_reply(request, ((const struct location *)request->state)->work);
}

static struct next arrival_on_left(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    if (!values[0])
        epoch_spoil(); /* the old area still has the driver */
    if (!value_integer(values[0]))
        return location_arrive(request);

    /* This was a late fix from before the driver crossed the border. */
    report_outranked(&location->report);
    struct redis_call *call = redis_partial_call_new(request);
    redis_leave_if_older(call, location->area, request);
    return await_redis(call, arrival_on_done);
}

/* Another report of this driver's, crossing the other way, may have taken the record away.
 * Starting again lets the times of the two fixes decide, where both would have been lost. */
static struct next arrival_on_settled(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    if (!value_integer(values[0]) || location->restarts++ == RESTARTS_MAX)
        return arrival_on_done(request, values);
    location->left_area = NULL;
    return await_report_batch(request);
}

/* With home's shard down, the driver is served from the area alone, and stays unsettled. If they
 * are not as free as this says, trip-svc refuses the first offer and sends their state. */
static struct next arrival_without_home(struct request *request)
{
    struct driver_state assumed = first_state;
    assumed.flags &= ~DRIVER_SETTLED;
    char state[STATE_SIZE];
    state_pack(&assumed, state);
    struct redis_call *call = redis_call_new(request);
    redis_settle(call, ((const struct location *)request->state)->area, request->caller.id, state,
                 "");
    return await_redis(call, arrival_on_done);
}

static struct next arrival_on_home(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    const char *driver = request->caller.id;
    if (!values[0])
        return arrival_without_home(request);
    struct home home = home_read(values[0], &request->arena);
    if (!home.state)
        return request_fail(request, PROBLEM_internal_error, "a home key is damaged");
    location->work = home.work;

    struct redis_call *call = redis_partial_call_new(request);
    bool from_elsewhere = *home.area && strcmp(home.area, location->area) != 0;
    if (from_elsewhere && g_strcmp0(home.area, location->left_area) != 0) {
        /* Home has not moved. It will once the old area agrees that its fix is the older. */
        location->left_area = home.area;
        redis_leave_if_older(call, home.area, request);
        return await_redis(call, arrival_on_left);
    }
    redis_settle(call, location->area, driver, home.state, home.work);
    if (from_elsewhere)
        redis_leave(call, home.area, driver);
    return await_redis(call, arrival_on_settled);
}

struct next location_arrive(struct request *request)
{
    const struct location *location = request->state;
    char state[STATE_SIZE];
    state_pack(&first_state, state);
    area_note(location->area, true);

    struct redis_call *call = redis_partial_call_new(request);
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
