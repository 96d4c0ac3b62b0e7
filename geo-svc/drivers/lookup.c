/* Home says which area to ask. Failing that, all are asked. */
#include "drivers/lookup.h"

#include "base/clock.h"
#include "drivers/areas.h"
#include "store/store.h"

struct lookup {
    struct list drivers;
    records_step then;
    void *state; /* the caller's */
    struct record *records;
    json_t *areas;
};

static const char *lookup_id(const struct lookup *lookup, size_t index)
{
    return ((const char **)lookup->drivers.items)[index];
}

static struct lookup *lookup_begin(struct request *request, struct list drivers, records_step then)
{
    struct lookup *lookup = ARENA_NEW(&request->arena, struct lookup, 1);
    *lookup = (struct lookup){ drivers, then, request->state,
                               ARENA_NEW(&request->arena, struct record, drivers.count) };
    return request->state = lookup;
}

static struct next lookup_end(struct request *request)
{
    const struct lookup *lookup = request->state;
    request->state = lookup->state;
    return lookup->then(request, lookup->records);
}

static bool lookup_lacks(const struct lookup *lookup, size_t index)
{
    return lookup->records[index].fix.arrived_ms == 0 || lookup->records[index].area;
}

/* One who has crossed a border without a home may be in two areas, of which the later counts. No
 * state would reach the other record, so it goes, before they can come back to it. */
static void record_keep_later(struct record *kept, struct record other, const char *driver,
                              struct redis_call *call)
{
    struct record earlier = other;
    if (other.fix.arrived_ms > kept->fix.arrived_ms) {
        earlier = *kept;
        *kept = other;
    }
    if (!earlier.area)
        return;
    redis_area_script(call, "geo/leave.lua", earlier.area);
    redis_text(call, driver);
    redis_integer(call, clock_wall_ms());
    redis_integer(call, kept->fix.at_ms);
}

static struct next lookup_on_tidied(struct request *request, const redis_value *values)
{
    return lookup_end(request);
}

static struct next lookup_on_areas(struct request *request, const redis_value *values)
{
    const struct lookup *lookup = request->state;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t area = 0; area < json_array_size(lookup->areas); area++) {
        for (size_t i = 0, asked = 0;
             i < lookup->drivers.count && asked < value_count(values[area]); i++) {
            if (!lookup_lacks(lookup, i))
                continue;
            redis_value packed = value_item(values[area], asked++);
            struct record record = { .area =
                                         json_string_value(json_array_get(lookup->areas, area)) };
            if (record_unpack(value_text(packed), value_length(packed), &record))
                record_keep_later(&lookup->records[i], record, lookup_id(lookup, i), call);
        }
    }
    return await_redis(call, lookup_on_tidied);
}

static struct next lookup_everywhere(struct request *request)
{
    struct lookup *lookup = request->state;
    bool lacks_any = false;
    for (size_t i = 0; i < lookup->drivers.count; i++)
        lacks_any |= lookup_lacks(lookup, i);
    if (!lacks_any)
        return lookup_end(request);

    if (redis_has_shards())
        areas_note_cities();
    lookup->areas = json_keep(&request->arena, areas_inhabited());
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t area = 0; area < json_array_size(lookup->areas); area++) {
        redis_command(call, "HMGET");
        redis_area_key(call, json_string_value(json_array_get(lookup->areas, area)), "drivers");
        for (size_t i = 0; i < lookup->drivers.count; i++)
            if (lookup_lacks(lookup, i))
                redis_text(call, lookup_id(lookup, i));
    }
    return await_redis(call, lookup_on_areas);
}

static struct next lookup_on_records(struct request *request, const redis_value *values)
{
    const struct lookup *lookup = request->state;
    for (size_t i = 0; i < lookup->drivers.count; i++)
        record_unpack(value_text(values[i]), value_length(values[i]), &lookup->records[i]);
    return redis_has_shards() ? lookup_everywhere(request) : lookup_end(request);
}

static struct next lookup_on_homes(struct request *request, const redis_value *homes)
{
    const struct lookup *lookup = request->state;
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < lookup->drivers.count; i++) {
        redis_command(call, "HGET");
        redis_area_key(call, home_read(homes[i], &request->arena).area, "drivers");
        redis_text(call, lookup_id(lookup, i));
    }
    return await_redis(call, lookup_on_records);
}

struct next await_records(struct request *request, struct list drivers, records_step then)
{
    const struct lookup *lookup = lookup_begin(request, drivers, then);
    struct redis_call *call = redis_partial_call_new(request);
    for (size_t i = 0; i < drivers.count; i++) {
        redis_command(call, "GET");
        redis_home_key(call, lookup_id(lookup, i));
    }
    return await_redis(call, lookup_on_homes);
}

struct next await_records_anywhere(struct request *request, struct list drivers, records_step then)
{
    lookup_begin(request, drivers, then);
    return lookup_everywhere(request);
}
