/* Home says which area to ask. */
#include "records.h"

#include "keys.h"

struct lookup {
    struct list drivers;
    records_step then;
    void *state; /* the caller's */
};

static struct next lookup_on_records(struct request *request, const redis_value *values)
{
    const struct lookup *lookup = request->state;
    struct record *records = ARENA_NEW(&request->arena, struct record, lookup->drivers.count);
    for (size_t i = 0; i < lookup->drivers.count; i++)
        record_unpack(value_text(values[i]), value_length(values[i]), &records[i]);
    request->state = lookup->state;
    return lookup->then(request, records);
}

static struct next lookup_on_homes(struct request *request, const redis_value *homes)
{
    const struct list *drivers = &((const struct lookup *)request->state)->drivers;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < drivers->count; i++) {
        redis_command(call, "HGET");
        redis_area_key(call, home_read(homes[i], &request->arena).area, "drivers");
        redis_text(call, ((const char **)drivers->items)[i]);
    }
    return await_redis(call, lookup_on_records);
}

struct next await_records(struct request *request, struct list drivers, records_step then)
{
    struct lookup *lookup = ARENA_NEW(&request->arena, struct lookup, 1);
    *lookup = (struct lookup){ drivers, then, request->state };
    request->state = lookup;
    struct redis_call *call = redis_call_new(request);
    for (size_t i = 0; i < drivers.count; i++) {
        redis_command(call, "GET");
        redis_home_key(call, ((const char **)drivers.items)[i]);
    }
    return await_redis(call, lookup_on_homes);
}
