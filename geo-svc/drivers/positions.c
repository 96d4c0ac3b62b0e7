/* Where particular drivers are, for trip-svc. */
#include "drivers/lookup.h"
#include "io/redis/redis.h"
#include "routes.h"

struct positions_input {
    struct list drivers;
};

static const struct field positions_fields[] = {
    FIELD(struct positions_input, drivers, .max = 1000),
};
const struct schema positions_schema = SCHEMA(struct positions_input, positions_fields);

static json_t *fix_json(const struct fix *fix)
{
    return json_pack("{s:f, s:f, s:o*, s:o, s:o, s:i}", "lat", fix->point.lat, "lon",
                     fix->point.lon, "heading_deg",
                     fix->heading_deg == NO_HEADING ? NULL : json_integer(fix->heading_deg), "at",
                     json_timestamp(fix->at_ms), "heard_at", json_timestamp(fix->arrived_ms),
                     "accuracy_m", fix->accuracy_m);
}

static struct next positions_on_records(struct request *request, const struct record *records)
{
    const struct list *drivers = &((const struct positions_input *)request->input)->drivers;
    json_t *positions = json_object();
    for (size_t i = 0; i < drivers->count; i++)
        if (records[i].fix.arrived_ms)
            json_object_set_new(positions, ((const char **)drivers->items)[i],
                                fix_json(&records[i].fix));
    return reply_json(
        request, 200,
        json_pack("{s:o, s:b}", "positions", positions, "partial", !redis_is_whole()));
}

/* Drivers without a position are left out. If `partial`, so may be those of a lost shard. */
struct next positions_post(struct request *request, const void *input)
{
    return await_records(request, ((const struct positions_input *)input)->drivers,
                         positions_on_records);
}
