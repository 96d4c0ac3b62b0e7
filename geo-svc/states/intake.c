/* Takes drivers' states from trip-svc. */
#include "api/domain/product.h"
#include "api/domain/vehicle.h"
#include "core/reports/report.h"
#include "core/trails/trail.h"
#include "drivers/areas.h"
#include "drivers/epoch.h"
#include "drivers/lookup.h"
#include "routes.h"
#include "states/homes.h"
#include "states/waiting.h"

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
    FIELD(struct span, from_ms, .max = 0xffffffffffff),
    FIELD(struct span, to_ms, .max = 0xffffffffffff),
};
static const struct schema ended_schema = SCHEMA(struct span, span_fields);

static const struct field state_fields[] = {
    FIELD(struct state_input, id, .max = PERSON_ID_MAX),
    FIELD(struct state_input, version, .min = 1, .max = 0xffffffffffff),
    FIELD(struct state_input, available),
    FIELD(struct state_input, reserved),
    FIELD(struct state_input, vehicle, .schema = &vehicle_schema),
    FIELD(struct state_input, offers),
    FIELD(struct state_input, trips),
    FIELD(struct state_input, stops, .optional = true),
    FIELD(struct state_input, carrying, .optional = true, .choices = products),
    DEFAULTED(struct state_input, busy_since_ms, 0, 0, 0xffffffffffff),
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

struct packed {
    char state[STATE_SIZE];
    const char *id, *work;
    bool was_homeless;
    bool is_settled; /* in the area that home names, as far as is known yet */
};

static void state_input_pack(const struct state_input *input, struct arena *arena,
                             struct packed *packed)
{
    packed->id = input->id;
    packed->work =
        work_format(input->offers, input->trips, input->stops, input->busy_since_ms, arena);
    struct driver_state state = {
        .flags = DRIVER_SETTLED | (input->available ? DRIVER_AVAILABLE : 0) |
                 (*packed->work ? DRIVER_HAS_WORK : 0) |
                 (json_array_size(input->offers) ? DRIVER_OFFERED : 0) |
                 (input->reserved ? DRIVER_RESERVED : 0),
        .version = input->version,
        .class = input->vehicle.class,
        .carrying = input->carrying,
        .seats = input->vehicle.seats,
        .features = input->vehicle.features,
    };
    state_pack(&state, packed->state);
}

static const struct list *request_states(const struct request *request)
{
    return &((const struct states_input *)request->input)->drivers;
}

static struct next states_on_done(struct request *request, const redis_value *unused)
{
    if (!redis_is_whole())
        epoch_spoil();
    const struct packed *packed = request->state;
    const char **ids = ARENA_NEW(&request->arena, const char *, request_states(request)->count);
    for (size_t i = 0; i < request_states(request)->count; i++)
        ids[i] = packed[i].id;
    wanted_remove(ids, request_states(request)->count);
    return reply_turns_ended(request, ((const struct states_input *)request->input)->turns);
}

/* For locations.c, and for as long as geo.trail_read() looks for a late backlog. With an `area`, it
 * is the spare that home_reading.c uses while home is out of reach. */
static void redis_note_trip_end(struct redis_call *call, const struct state_input *state,
                                const char *area)
{
    redis_script(call, "geo/trip_end.lua", 1);
    if (area)
        redis_spare_trip_end_key(call, area, state->id);
    else
        redis_trip_end_key(call, state->id);
    const struct span *spans = state->ended.items;
    g_autofree char *text = spans_format(spans, state->ended.count);
    redis_text(call, text);
    redis_integer(call, spans[0].to_ms + TRAIL_BACKLOG_MS);
}

/* They are left unsettled, so that their next reports mend their homes. */
static struct next states_on_strays(struct request *request, const struct record *records)
{
    struct packed *packed = request->state;
    const struct state_input *states = request_states(request)->items;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0, stray = 0; i < request_states(request)->count; i++) {
        const char *area = packed[i].is_settled ? NULL : records[stray++].area;
        packed[i].state[0] &= ~DRIVER_SETTLED;
        if (area && states[i].ended.count > 0)
            redis_note_trip_end(call, &states[i], area);
        if (area)
            redis_settle(call, area, packed[i].id, packed[i].state, packed[i].work);
    }
    return await_redis(call, states_on_done);
}

static struct next states_on_settled(struct request *request, const redis_value *absences)
{
    struct packed *packed = request->state;
    const char **ids = ARENA_NEW(&request->arena, const char *, request_states(request)->count);
    struct list strays = { ids };
    /* A lone server loses homes and records together, unless a home has been deleted. */
    bool may_stray = redis_has_shards();
    for (size_t i = 0, sent = 0; i < request_states(request)->count; i++) {
        redis_value absence = packed[i].is_settled ? absences[sent++] : NULL;
        if (packed[i].is_settled && !absence)
            epoch_spoil();
        packed[i].is_settled = absence && !value_integer(absence);
        if (!packed[i].is_settled)
            ids[strays.count++] = packed[i].id;
        may_stray |=
            packed[i].was_homeless && !((const struct states_input *)request->input)->resent;
    }
    return may_stray ? await_records_anywhere(request, strays, states_on_strays)
                     : states_on_done(request, NULL);
}

/* A crossing that met a shard's fault can leave a settled record in an area that home does not
 * name. No state reaches it, and a driver who reported there would never hear of an offer. */
static void redis_doubt_elsewhere(struct redis_call *call, const struct request *request,
                                  const redis_value *home_areas)
{
    const struct packed *packed = request->state;
    json_auto_t *areas = areas_inhabited();
    for (size_t index = 0; index < json_array_size(areas); index++) {
        const char *area = json_string_value(json_array_get(areas, index));
        redis_area_script(call, "geo/doubt.lua", area);
        for (size_t i = 0; i < request_states(request)->count; i++)
            if (g_strcmp0(value_text(home_areas[i]), area) != 0)
                redis_text(call, packed[i].id);
    }
}

static struct next states_on_homes(struct request *request, const redis_value *areas)
{
    struct packed *packed = request->state;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < request_states(request)->count; i++) {
        if (!areas[i])
            epoch_spoil();
        packed[i].was_homeless = !value_text(areas[i]);
        packed[i].is_settled = value_length(areas[i]) > 0;
        if (packed[i].is_settled)
            redis_settle(call, value_text(areas[i]), packed[i].id, packed[i].state, packed[i].work);
    }
    if (((const struct states_input *)request->input)->resent && redis_has_shards())
        redis_doubt_elsewhere(call, request, areas);
    return await_redis(call, states_on_settled);
}

/* Home first, then the area that home names: arrival.c relies on this order. */
static struct next states_on_noted(struct request *request, const redis_value *mentions)
{
    if (!mentions[0])
        epoch_spoil();
    const struct packed *packed = request->state;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < request_states(request)->count; i++) {
        redis_script(call, "geo/home_update.lua", 1);
        redis_home_key(call, packed[i].id);
        redis_bytes(call, packed[i].state, STATE_SIZE);
        redis_text(call, packed[i].work);
        redis_integer(call, UNVISITED_HOME_LIFE_S);
    }
    return await_redis(call, states_on_homes);
}

/* Whoever finds a state at home must also find the end of the trip before it. */
struct next states_post(struct request *request, const void *input)
{
    const struct list *drivers = &((const struct states_input *)input)->drivers;
    const struct state_input *states = drivers->items;
    struct packed *packed = request->state =
        ARENA_NEW(&request->arena, struct packed, drivers->count);
    struct redis_call *call = redis_partial_call_new(request);
    redis_mentions(call);
    for (size_t i = 0; i < drivers->count; i++) {
        state_input_pack(&states[i], &request->arena, &packed[i]);
        redis_mention(call, states[i].id);
    }
    for (size_t i = 0; i < drivers->count; i++)
        if (states[i].ended.count > 0)
            redis_note_trip_end(call, &states[i], NULL);
    return await_redis(call, states_on_noted);
}
