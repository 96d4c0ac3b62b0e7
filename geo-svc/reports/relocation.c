/* The slow path: moves a driver's home to a new area, and brings their state along.
 *
 * The fix is stored already, in a record that no search sees. A state that trip-svc sends before
 * home has moved is read from home here, and one sent after finds the record, so none is missed.
 * If any step is cut short the record stays unsettled, and the next report comes this way again.
 * It also stays so while the driver's state is not known, and the report then waits for that.
 *
 * Reports of one driver may race through several areas, and still leave one record, with the
 * newest fix: an older fix takes no record away, and whoever takes one asks home again. */
#include "base/clock.h"
#include "drivers/areas.h"
#include "drivers/epoch.h"
#include "reports/locations.h"
#include "states/homes.h"
#include "states/waiting.h"

/* A crossing takes three, and six racing reports up to ten each. */
enum { HOME_VISITS_MAX = 16 };

static struct next await_home(struct request *request);
static struct next await_rival(struct request *request);

struct next location_store_again(struct request *request)
{
    struct location *location = request->state;
    location->home_visits = 0;
    location->record_version = 0;
    return await_report_batch(request);
}

static struct next arrival_on_done(struct request *request, const redis_value *unused)
{
    const struct location *location = request->state;
    return location->knows_work ? location_reply(request, location->work)
                                : await_state(request, location_store_again);
}

/* As within one area, a fix replaces an earlier report's of the same time. */
static struct next arrival_break_tie(struct request *request)
{
    ((struct location *)request->state)->report.newest.at_ms++;
    return await_report_batch(request);
}

/* If the rival's fix is the newer, the two change places: that one arrives, and this one leaves. */
static struct next arrival_on_rival(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    struct arrival *arrival = &location->arrival;
    int64_t kept_ms = value_integer(values[0]);
    if (!values[0])
        epoch_spoil(); /* the rival still has the driver */
    if (!kept_ms)
        return await_home(request);
    if (kept_ms == location->report.newest.at_ms && location->home_visits == 1)
        return arrival_break_tie(request);
    report_outranked(&location->report);
    *arrival = (struct arrival){ arrival->rival, kept_ms, .rival = arrival->area };
    return await_rival(request);
}

/* Takes the driver out of the rival area, unless its fix is newer. The areas' names settle a tie,
 * or two reports could take turns for ever. */
static struct next await_rival(struct request *request)
{
    const struct arrival *arrival = &((const struct location *)request->state)->arrival;
    bool loses_tie = strcmp(arrival->area, arrival->rival) < 0;
    struct redis_call *call = redis_partial_call_new(request);
    redis_area_script(call, "geo/leave.lua", arrival->rival);
    redis_text(call, request->caller.id);
    redis_integer(call, clock_wall_ms());
    redis_integer(call, arrival->at_ms - loses_tie);
    return await_redis(call, arrival_on_rival);
}

/* The record can be gone, as when its fix is dated ahead of the clock and so outranks none. */
static struct next arrival_on_settled(struct request *request, const redis_value *absences)
{
    return value_integer(absences[0]) ? await_report_batch(request)
                                      : arrival_on_done(request, NULL);
}

/* With home's shard down, the driver is served from the area alone, and stays unsettled. */
static struct next arrival_without_home(struct request *request, redis_value mention)
{
    struct location *location = request->state;
    location->knows_work = location->record_version > 0 || mention_is_absent(mention);
    if (location->record_version > 0 || !location->knows_work)
        return arrival_on_done(request, NULL);
    struct driver_state assumed = default_state;
    assumed.flags &= ~DRIVER_SETTLED;
    char state[STATE_SIZE];
    state_pack(&assumed, state);
    struct redis_call *call = redis_call_new(request);
    redis_settle(call, location->arrival.area, request->caller.id, state, "");
    return await_redis(call, arrival_on_done);
}

static struct next arrival_on_home(struct request *request, const redis_value *values)
{
    struct location *location = request->state;
    struct arrival *arrival = &location->arrival;
    if (!values[0])
        return arrival_without_home(request, values[1]);
    struct home home = home_read(values[0], &request->arena);
    if (!home.state)
        return request_fail(request, PROBLEM_internal_error, "a home key is damaged");
    /* A home that was out of reach has missed what went straight to the record. */
    bool is_behind = home.version < location->record_version;
    location->knows_work = is_behind || home_is_current(&home, request->caller.id, values[1]);
    if (!is_behind)
        location->work = home.work;

    /* Even if home has just moved, a report may have come to the old area since it was left. */
    if (*home.area && strcmp(home.area, arrival->area) != 0) {
        arrival->rival = home.area;
        return await_rival(request);
    }
    if (is_behind || !location->knows_work)
        return arrival_on_done(request, NULL);
    struct redis_call *call = redis_partial_call_new(request);
    redis_settle(call, arrival->area, request->caller.id, home.state, home.work);
    return await_redis(call, arrival_on_settled);
}

/* Home moves only from the area that has just let the driver go. */
static struct next await_home(struct request *request)
{
    struct location *location = request->state;
    if (location->home_visits++ == HOME_VISITS_MAX)
        return arrival_on_done(request, NULL);
    char state[STATE_SIZE];
    state_pack(&default_state, state);

    struct redis_call *call = redis_partial_call_new(request);
    redis_script(call, "geo/home_move.lua", 1);
    redis_home_key(call, request->caller.id);
    redis_text(call, location->arrival.area);
    redis_text(call, location->arrival.rival);
    redis_bytes(call, state, sizeof state);
    redis_integer(call, HOME_LIFE_S);
    redis_read_mention(call, request->caller.id);
    redis_note_inhabited(call, location->area);
    return await_redis(call, arrival_on_home);
}

struct next location_arrive(struct request *request)
{
    struct location *location = request->state;
    location->arrival = (struct arrival){ location->area, location->report.newest.at_ms, "" };
    return await_home(request);
}
