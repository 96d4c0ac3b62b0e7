/* Hands a trip's steps to SQL, where the rules are. */
#include "base/clock.h"
#include "car_lookup.h"
#include "inputs.h"
#include "io/postgres/batch.h"
#include "io/postgres/command.h"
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

struct next trip_act(struct request *request, const void *input)
{
    return await_pg(request, "trips.trip_apply", action_of(request), reply_written);
}

/* A step's state is its command, with what is known of the car. */
static struct next step_on_applied(struct request *request, const struct row *row)
{
    if (row->status == 202 && json_object_get(row_notes(request, row), "meter"))
        return await_metered(request, json_incref(request->state), row_json(request, row));
    return reply_written(request, row);
}

static struct next step_alone(struct request *request)
{
    return await_pg(request, "trips.trip_apply", json_incref(request->state), step_on_applied);
}

static struct next step_on_batched(struct request *request, const struct row *row)
{
    if (row->status != 202 || !json_object_get(row_notes(request, row), "alone"))
        return step_on_applied(request, row);
    outcomes_note_unbatched();
    return step_alone(request);
}

/* These steps seldom meet another on the same trip, so they share a commit. More lines than one
 * make smaller batches, and were no faster. One that has waited in vain for geo-svc may be too old
 * for a batch. */
static struct next step_on_car(struct request *request, json_t *evidence)
{
    static const struct batching steps = { "trips.trips_apply", 64 };
    json_t *command = request->state = json_keep(&request->arena, action_of(request));
    json_object_update(command, evidence);
    if (json_object_get(evidence, "car_unknown"))
        return step_alone(request);
    return await_batch(request, &steps, "all", json_pack("{s:O}", "commands", command),
                       step_on_batched);
}

/* A driver's word is checked against their position. An operator's overrules it. */
struct next trip_step(struct request *request, const void *input)
{
    return request->caller.role == ROLE_DRIVER ? await_car(request, step_on_car)
                                               : step_on_car(request, NULL);
}

struct next trip_complete(struct request *request, const void *input)
{
    if (((const struct trip_input *)input)->as_quoted && request->caller.role != ROLE_OPERATOR)
        return reply_fault(request, "as_quoted", "is only for an operator");
    return trip_step(request, input);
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
