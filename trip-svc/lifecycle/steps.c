/* A trip's steps, such as arrive, start and cancel. The rules are in SQL, in trips.trip_apply().
 * The handlers here gather what it needs from geo-svc, and choose between a batch and a call alone.
 */
#include "base/clock.h"
#include "billing/meter.h"
#include "io/postgres/batch.h"
#include "lifecycle/car_lookup.h"
#include "monitoring/outcomes.h"
#include "routes.h"
#include "writes.h"

enum { READY_WITHIN_MS = 4 * 3600 * 1000 };

#define ACTION_FIELDS                                                                             \
    FIELD(struct trip_input, trip_id, .max = ID_MAX),                                             \
        FIELD(struct trip_input, reason, .optional = true, .max = REMARK_MAX, .unaudited = true), \
        DEFAULTED(struct trip_input, version, 0, 1, INT32_MAX)

static const struct field action_fields[] = { ACTION_FIELDS };
const struct schema trip_schema = { action_fields, 1, sizeof(struct trip_input) };
const struct schema trip_action_schema = SCHEMA(struct trip_input, action_fields);

static const struct field assign_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, driver_id, .max = PERSON_ID_MAX),
};
const struct schema trip_assign_schema = SCHEMA(struct trip_input, assign_fields);

static const struct field unassign_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, driver_id, .optional = true, .min = 1, .max = PERSON_ID_MAX),
};
const struct schema trip_unassign_schema = SCHEMA(struct trip_input, unassign_fields);

#define CODE_FIELD \
    FIELD(struct trip_input, code, .optional = true, .min = 4, .max = 4, .unaudited = true)

static const struct field start_fields[] = { ACTION_FIELDS, CODE_FIELD };
const struct schema trip_start_schema = SCHEMA(struct trip_input, start_fields);

static const struct field complete_fields[] = {
    ACTION_FIELDS,
    CODE_FIELD,
    FIELD(struct trip_input, as_quoted, .optional = true),
    FIELD(struct trip_input, dropped_off_at, .optional = true),
};
const struct schema trip_complete_schema = SCHEMA(struct trip_input, complete_fields);

static const struct field confirm_fields[] = {
    ACTION_FIELDS,
    FIELD(struct trip_input, ready_at),
};
const struct schema trip_confirm_schema = SCHEMA(struct trip_input, confirm_fields);

static json_t *step_command(const struct request *request)
{
    json_t *command = command_of(request);
    json_object_set_new(command, "action", json_string(request->route->variant));
    return command;
}

struct next trip_step(struct request *request, const void *input)
{
    return await_pg(request, "trips.trip_apply", step_command(request), reply_written);
}

/* The request's state is the step's command. A completion whose fare depends on its trail comes
 * back unapplied, as a 202 with a `meter` in its notes, and is sent again with the reading. */
static struct next step_on_applied(struct request *request, const struct row *row)
{
    json_t *basis = row->status == 202 ? json_object_get(row_notes(request, row), "meter") : NULL;
    if (basis)
        return await_metered(request, request->state, row_json(request, row), basis);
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

/* These steps seldom meet another on the same trip, so they share a commit. They all join one
 * queue, since more queues made smaller batches and were no faster. A step that has waited in vain
 * for geo-svc goes alone, because a batch may refuse it as too old. */
static struct next step_on_car(struct request *request, json_t *evidence)
{
    static const struct batching steps = { "trips.trip_apply_batch", 64 };
    json_t *command = request->state = json_keep(&request->arena, step_command(request));
    json_object_update(command, evidence);
    if (json_object_get(evidence, "car_unknown"))
        return step_alone(request);
    return await_batch(request, &steps, "all", json_pack("{s:O}", "commands", command),
                       step_on_batched);
}

/* For steps that happen at the pickup or the drop-off. A driver's word is checked against the car's
 * position, and an operator's overrules it. */
struct next trip_step_at_place(struct request *request, const void *input)
{
    return request->caller.role == ROLE_DRIVER ? await_car(request, step_on_car)
                                               : step_on_car(request, NULL);
}

struct next trip_complete(struct request *request, const void *input)
{
    if (((const struct trip_input *)input)->as_quoted && request->caller.role != ROLE_OPERATOR)
        return reply_fault(request, "as_quoted", "is only for an operator");
    return trip_step_at_place(request, input);
}

struct next trip_confirm(struct request *request, const void *input)
{
    if (((const struct trip_input *)input)->ready_at.unix_ms > clock_wall_ms() + READY_WITHIN_MS)
        return reply_fault(request, "ready_at", "must be within four hours");
    return trip_step(request, input);
}

static struct next assign_without_position(struct request *request, enum problem problem)
{
    return trip_step(request, request->input);
}

static struct next assign_on_position(struct request *request, int status, json_t *answer)
{
    json_t *command = step_command(request);
    if (json_object_size(json_object_get(answer, "positions")) > 0)
        json_object_set_new(command, "driver_seen", json_true());
    return await_pg(request, "trips.trip_apply", command, reply_written);
}

/* A driver who has done nothing but report is known only to geo-svc. Asking there tells such a
 * driver from a mistyped id. */
struct next trip_assign(struct request *request, const void *input)
{
    json_t *question =
        json_pack("{s:[s]}", "drivers", ((const struct trip_input *)input)->driver_id);
    request->on_failure = assign_without_position;
    return await_peer(request, geo_svc, "/internal/positions", question, assign_on_position);
}
