/* Writes the states that trip-svc sends into Redis, in three steps whose order matters.
 *
 * Ended trips go first, so that whoever finds a state also finds the end of the trip before it.
 * Then each state goes to the driver's home, and last to the record in the area that home names.
 * reports/relocation.c relies on that to miss no state while a driver changes area. */
#include "states/intake.h"

#include "api/domain/search_terms.h"
#include "core/reports/reply.h"
#include "drivers/areas.h"
#include "drivers/epoch.h"
#include "drivers/lookup.h"
#include "queues/membership.h"
#include "store/store.h"

struct state_input {
    const char *id;
    int64_t version;
    bool available, reserved;
    struct vehicle vehicle;
    int carrying;
    json_t *offers, *trips, *stops;
    int64_t busy_since_ms;
    struct list ended; /* the spans of the trips of the last hour, newest first */
};

static const struct field span_fields[] = {
    FIELD(struct span, from_ms, .max = PACKED_TIME_END - 1),
    FIELD(struct span, to_ms, .max = PACKED_TIME_END - 1),
};
static const struct schema ended_schema = SCHEMA(struct span, span_fields);

static const struct field state_fields[] = {
    FIELD(struct state_input, id, .max = PERSON_ID_MAX),
    FIELD(struct state_input, version, .min = 1, .max = PACKED_TIME_END - 1),
    FIELD(struct state_input, available),
    FIELD(struct state_input, reserved),
    FIELD(struct state_input, vehicle, .schema = &vehicle_schema),
    FIELD(struct state_input, offers),
    FIELD(struct state_input, trips),
    FIELD(struct state_input, stops, .optional = true),
    FIELD(struct state_input, carrying, .optional = true, .choices = carried_kinds),
    DEFAULTED(struct state_input, busy_since_ms, 0, 0, PACKED_TIME_END - 1),
    FIELD(struct state_input, ended, .optional = true, .schema = &ended_schema,
          .max = ENDED_SPANS_MAX),
};
static const struct schema state_schema = SCHEMA(struct state_input, state_fields);

struct states_input {
    struct list drivers;
    json_t *turns;
    bool resent;
};

static const struct field states_fields[] = {
    FIELD(struct states_input, drivers, .schema = &state_schema, .max = 1000),
    FIELD(struct states_input, turns, .optional = true),
    FIELD(struct states_input, resent, .optional = true),
};
const struct schema states_schema = SCHEMA(struct states_input, states_fields);

/* The request's state. Both arrays have an item for each driver. */
struct intake {
    struct state_update *updates;
    bool *is_applied; /* to the record in the area that the driver's home names */
    size_t count;
    bool lacked_home; /* some driver had none */
};

static struct state_update update_of(const struct state_input *input, struct arena *arena)
{
    const char *work =
        work_format(input->offers, input->trips, input->stops, input->busy_since_ms, arena);
    struct driver_state state = {
        .flags = DRIVER_SETTLED | (input->available ? DRIVER_AVAILABLE : 0) |
                 (*work ? DRIVER_HAS_WORK : 0) |
                 (json_array_size(input->offers) ? DRIVER_OFFERED : 0) |
                 (input->reserved ? DRIVER_RESERVED : 0),
        .version = input->version,
        .class = input->vehicle.class,
        .carrying = input->carrying,
        .seats = input->vehicle.seats,
        .features = input->vehicle.features,
    };
    return (struct state_update){ input->id, state, work, input->ended };
}

/* Whether trip-svc is sending every driver's state again, for a new epoch. */
static bool request_is_resend(const struct request *request)
{
    return ((const struct states_input *)request->input)->resent;
}

static struct next states_on_done(struct request *request)
{
    const struct intake *intake = request->state;
    if (!store_is_whole())
        epoch_note_missed_write();
    store_states_delivered(intake->updates, intake->count);
    return reply_turns_ended(request, ((const struct states_input *)request->input)->turns);
}

/* These records are left unsettled, so that the drivers' next reports repair their homes. */
static struct next states_on_found(struct request *request, const struct record *records)
{
    const struct intake *intake = request->state;
    for (size_t i = 0; i < intake->count; i++)
        intake->updates[i].area = intake->is_applied[i] ? NULL : records++->area;
    return store_states_apply_unsettled(request, intake->updates, intake->count, states_on_done);
}

/* A driver whose record was not where home said may have one elsewhere. On a lone server that
 * happens only if their home was deleted, since it loses homes and records together. */
static struct next states_on_applied(struct request *request, const int64_t *is_absent)
{
    const struct intake *intake = request->state;
    const char **ids = ARENA_NEW(&request->arena, const char *, intake->count);
    struct list missing = { ids };
    for (size_t i = 0; i < intake->count; i++) {
        if (is_absent[i] == UNREACHED)
            epoch_note_missed_write();
        intake->is_applied[i] = is_absent[i] == 0;
        if (!intake->is_applied[i])
            ids[missing.count++] = intake->updates[i].driver;
    }
    if (store_is_cluster() || (intake->lacked_home && !request_is_resend(request)))
        return await_records_anywhere(request, missing, states_on_found);
    return states_on_done(request);
}

/* A border crossing that met a shard's fault can leave a settled record in an area that home does
 * not name. No state reaches it, so a driver who reported there would never hear of an offer. A
 * resend therefore unsettles all such records. */
static struct next states_on_homes(struct request *request, const struct home *homes)
{
    struct intake *intake = request->state;
    for (size_t i = 0; i < intake->count; i++) {
        if (homes[i].is_unreached)
            epoch_note_missed_write();
        intake->lacked_home |= !homes[i].exists;
        intake->updates[i].area = *homes[i].area ? homes[i].area : NULL;
    }
    const json_t *unsettle_in = NULL;
    if (request_is_resend(request) && store_is_cluster()) {
        areas_note_cities();
        unsettle_in = json_keep(&request->arena, areas_with_drivers());
    }
    return store_states_apply(request, intake->updates, intake->count, unsettle_in,
                              states_on_applied);
}

static struct next states_on_announced(struct request *request, const int64_t *filter)
{
    const struct intake *intake = request->state;
    if (*filter == UNREACHED)
        epoch_note_missed_write();
    return store_homes_update(request, intake->updates, intake->count, states_on_homes);
}

struct next states_post(struct request *request, const void *input)
{
    const struct list *drivers = &((const struct states_input *)input)->drivers;
    struct arena *arena = &request->arena;
    struct intake *intake = request->state = ARENA_NEW(arena, struct intake, 1);
    *intake = (struct intake){ ARENA_NEW(arena, struct state_update, drivers->count),
                               ARENA_NEW(arena, bool, drivers->count), drivers->count };
    for (size_t i = 0; i < drivers->count; i++)
        intake->updates[i] = update_of((const struct state_input *)drivers->items + i, arena);
    return store_states_announce(request, intake->updates, intake->count, states_on_announced);
}
