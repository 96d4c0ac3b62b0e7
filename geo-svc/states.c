/* Takes drivers' states from trip-svc, and tells it when they must all be sent again. */
#include "api/product.h"
#include "api/vehicle.h"
#include "core/report.h"
#include "keys.h"
#include "routes.h"

struct state_input {
    const char *id;
    int64_t version;
    bool available, reserved;
    struct vehicle vehicle;
    int carrying;
    json_t *offers, *trips, *stops;
};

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
};
static const struct schema state_schema = SCHEMA(struct state_input, state_fields);

struct states_input {
    struct list drivers;
    json_t *turns;
};

static const struct field states_fields[] = {
    FIELD(struct states_input, drivers, .schema = &state_schema, .max = 1000),
    FIELD(struct states_input, turns, .optional = true),
};
const struct schema states_schema = SCHEMA(struct states_input, states_fields);

struct packed {
    char state[STATE_SIZE];
    const char *work;
};

static void state_input_pack(const struct state_input *input, struct arena *arena,
                             struct packed *packed)
{
    packed->work = work_format(input->offers, input->trips, input->stops, arena);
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

static struct next states_on_settled(struct request *request, const redis_value *values)
{
    return reply_turns_ended(request, ((const struct states_input *)request->input)->turns);
}

static struct next states_on_homes(struct request *request, const redis_value *areas)
{
    const struct list *drivers = &((const struct states_input *)request->input)->drivers;
    const struct state_input *states = drivers->items;
    const struct packed *packed = request->state;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < drivers->count; i++)
        if (value_length(areas[i]) > 0)
            redis_settle(call, value_text(areas[i]), states[i].id, packed[i].state, packed[i].work);
    return await_redis(call, states_on_settled);
}

/* Home first, then the area that home names: arrival.c relies on this order. */
struct next states_post(struct request *request, const void *input)
{
    const struct list *drivers = &((const struct states_input *)input)->drivers;
    const struct state_input *states = drivers->items;
    struct packed *packed = request->state =
        ARENA_NEW(&request->arena, struct packed, drivers->count);
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < drivers->count; i++) {
        state_input_pack(&states[i], &request->arena, &packed[i]);
        redis_script(call, "geo/home_update.lua", 1);
        redis_home_key(call, states[i].id);
        redis_bytes(call, packed[i].state, STATE_SIZE);
        redis_text(call, packed[i].work);
    }
    return await_redis(call, states_on_homes);
}

static struct next epoch_on_read(struct request *request, const redis_value *values)
{
    return reply_json(request, 200, json_pack("{s:s}", "epoch", value_text(values[0])));
}

struct next epoch_post(struct request *request, const void *input)
{
    g_autofree char *unused_name = g_uuid_string_random();
    struct redis_call *call = redis_call_new(request);
    redis_script(call, "geo/epoch.lua", 1);
    redis_text(call, EPOCH_KEY);
    redis_text(call, unused_name);
    return await_redis(call, epoch_on_read);
}
