/* Prices a trail as its trip is completed or, if that fails, later by a job. */
#include "billing/meter.h"

#include "billing/trail.h"
#include "fares/metered_fare.h"
#include "routes.h"
#include "writes.h"

/* Gives a command the reading as its `meter`, with what that comes to as its `fare`. */
static void command_add_meter(const struct trail_call *call, json_t *reading)
{
    json_object_set_new(reading, "fare", metered_fare(call->basis, reading));
    json_object_set(call->command, "meter", reading);
}

/* An empty meter completes the trip and leaves its fare pending. */
static struct next complete_unmetered(struct request *request, json_t *command)
{
    json_object_set_new(command, "meter", json_object());
    return await_pg(request, "trips.trip_apply", json_incref(command), reply_written);
}

static struct next complete_on_reading(struct request *request, int status, json_t *reading)
{
    const struct trail_call *call = request->state;
    if (call->copy_is_silent)
        return complete_unmetered(request, call->command);
    command_add_meter(call, reading);
    return await_pg(request, "trips.trip_apply", json_incref(call->command), reply_written);
}

/* A rider is not kept in the car because geo-svc is down. */
static struct next complete_on_failure(struct request *request, enum problem problem)
{
    return complete_unmetered(request, ((const struct trail_call *)request->state)->command);
}

struct next await_metered(struct request *request, json_t *command, json_t *span, json_t *basis)
{
    request->urgent = true;
    /* If geo-svc could not say where the car is, it has probably not been taking its fixes either.
     */
    if (json_object_get(command, "car_unknown"))
        return complete_unmetered(request, command);
    return await_trail(request, (struct trail_call){ span, complete_on_reading, complete_on_failure,
                                                     command, basis });
}

static struct next pending_on_settled(struct request *request, const struct row *row)
{
    after_commit(request, row);
    return job_again(request);
}

static struct next pending_on_reading(struct request *request, int status, json_t *reading)
{
    const struct trail_call *call = request->state;
    command_add_meter(call, reading);
    if (call->copy_is_silent)
        json_object_set_new(call->command, "copy_is_silent", json_true());
    return await_pg(request, "trips.pending_fare_settle", json_incref(call->command),
                    pending_on_settled);
}

static struct next pending_on_claimed(struct request *request, const struct row *row)
{
    if (row->problem == PROBLEM_not_found)
        return job_done(request);
    json_t *notes = row_notes(request, row);
    return await_trail(request, (struct trail_call){ row_json(request, row), pending_on_reading,
                                                     .command = json_object_get(notes, "command"),
                                                     .basis = json_object_get(notes, "basis") });
}

static struct next pending_fares_run(struct request *request)
{
    return await_pg(request, "trips.pending_fare_claim", NULL, pending_on_claimed);
}

struct job pending_fares_job = { "fares", 500, pending_fares_run };
