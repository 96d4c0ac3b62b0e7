/* Reads what a driver's record cannot tell a report: the work, if the report has no usable fix, and
 * the end of the last trip, if its fixes are late. An absent key means "none" only if the driver's
 * state is known to be there. */
#include "reports/locations.h"
#include "states/homes.h"
#include "states/waiting.h"

enum { HOME, TRIP_END, MENTION, SPARE_TRIP_END };

static struct next reading_again(struct request *request)
{
    const struct location *location = request->state;
    return location->area ? location_store_again(request)
                          : await_home_reading(request, location->on_home);
}

/* With home's shard down, a state goes straight to the record, and a trip's end beside it. */
static struct next reading_without_home(struct request *request, const redis_value *values)
{
    const struct location *location = request->state;
    if (mention_is_absent(values[MENTION]))
        return location->on_home(request, "", NULL);
    if (!location->area)
        return request_fail(request, PROBLEM_unavailable, "the driver's shard is down");
    if (!location->record_version || !values[SPARE_TRIP_END])
        return await_state(request, reading_again);
    return location->on_home(request, location->work, value_text(values[SPARE_TRIP_END]));
}

static struct next reading_on_read(struct request *request, const redis_value *values)
{
    const struct location *location = request->state;
    if (!values[HOME] || !values[TRIP_END])
        return reading_without_home(request, values);
    struct home home = home_read(values[HOME], &request->arena);
    if (!home_is_current(&home, request->caller.id, values[MENTION]))
        return await_state(request, reading_again);
    return location->on_home(request, home.work, value_text(values[TRIP_END]));
}

/* states.c writes the trip's end before home, so they are read the other way round. */
struct next await_home_reading(struct request *request, home_step then)
{
    struct location *location = request->state;
    location->on_home = then;
    struct redis_call *call = redis_partial_call_new(request);
    redis_command(call, "GET");
    redis_home_key(call, request->caller.id);
    redis_command(call, "GET");
    redis_trip_end_key(call, request->caller.id);
    redis_read_mention(call, request->caller.id);
    if (location->record_version) {
        redis_command(call, "GET");
        redis_spare_trip_end_key(call, location->area, request->caller.id);
    }
    return await_redis(call, reading_on_read);
}
