/* Hands a trip's steps to SQL, where the rules are. */
#include "base/clock.h"
#include "inputs.h"
#include "io/batch.h"
#include "io/command.h"
#include "news.h"
#include "outcomes.h"
#include "routes.h"

enum { READY_WITHIN_MS = 4 * 3600 * 1000 };

static json_t *action_of(const struct request *request)
{
    json_t *command = command_of(request);
    json_object_set_new(command, "action", json_string(request->route->variant));
    return command;
}

static struct next action_on_applied(struct request *request, const struct row *row)
{
    if (row->status == 202 && json_object_get(row_notes(request, row), "meter"))
        return await_metered(request, action_of(request), row_json(request, row), reply_written);
    return reply_written(request, row);
}

struct next trip_act(struct request *request, const void *input)
{
    return await_pg(request, "trips.trip_apply", action_of(request), action_on_applied);
}

static struct next step_on_batched(struct request *request, const struct row *row)
{
    if (row->status != 202 || !json_object_get(row_notes(request, row), "alone"))
        return action_on_applied(request, row);
    outcomes_note_unbatched();
    return trip_act(request, request->input);
}

/* For steps that seldom meet another on the same trip. More lines than one make smaller batches,
 * and were no faster. */
struct next trip_step(struct request *request, const void *input)
{
    static const struct batching steps = { "trips.trips_apply", 64 };
    return await_batch(request, &steps, "all", json_pack("{s:o}", "commands", action_of(request)),
                       step_on_batched);
}

struct next trip_confirm(struct request *request, const void *input)
{
    if (((const struct trip_input *)input)->ready_at.unix_ms > clock_wall_ms() + READY_WITHIN_MS)
        return reply_fault(request, "ready_at", "must be within four hours");
    return trip_act(request, input);
}

/* For a look-up that the action can do without. */
static struct next trip_act_anyway(struct request *request, enum problem problem)
{
    return trip_act(request, request->input);
}

static struct next assign_on_position(struct request *request, int status, json_t *answer)
{
    json_t *command = action_of(request);
    if (json_object_size(json_object_get(answer, "positions")) > 0)
        json_object_set_new(command, "driver_seen", json_true());
    return await_pg(request, "trips.trip_apply", command, reply_written);
}

/* A driver who has only ever reported is known to geo-svc alone. A mistyped id is unknown. */
struct next trip_assign(struct request *request, const void *input)
{
    json_t *question =
        json_pack("{s:[s]}", "drivers", ((const struct trip_input *)input)->driver_id);
    request->on_failure = trip_act_anyway;
    return await_peer(request, geo_svc, "/internal/positions", question, assign_on_position);
}

static struct next accept_on_marker(struct request *request, const redis_value *values)
{
    if (g_strcmp0(value_text(values[0]), request->caller.id) == 0)
        return reply_problem(request, PROBLEM_offer_taken, NULL);
    return trip_act(request, request->input);
}

/* A marker is written only after its offer is lost for good, so it can never refuse a winner,
 * or the retry of one. */
struct next offer_accept(struct request *request, const void *input)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "GET");
    redis_taken_key(call, ((const struct offer_input *)input)->offer_id);
    request->on_failure = trip_act_anyway;
    return await_redis(call, accept_on_marker);
}
