/* Tells trip-svc where particular drivers are, and whether a person has ever reported as a
 * driver. */
#include "drivers/lookup.h"
#include "drivers/routes.h"
#include "reports/catch_up.h"
#include "store/store.h"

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
        json_pack("{s:o, s:b}", "positions", positions, "partial", !store_is_whole()));
}

static struct next positions_read(struct request *request)
{
    return await_records(request, ((const struct positions_input *)request->input)->drivers,
                         positions_on_records);
}

/* Drivers without a position are left out. If the reply is `partial`, so may be those on a shard
 * that is down. */
struct next positions_post(struct request *request, const void *input)
{
    return await_positions_caught_up(request, ((const struct positions_input *)input)->drivers,
                                     positions_read);
}

struct has_reported_input {
    const char *person_id;
};

static const struct field has_reported_fields[] = {
    FIELD(struct has_reported_input, person_id, .max = PERSON_ID_MAX),
};
const struct schema has_reported_schema = SCHEMA(struct has_reported_input, has_reported_fields);

static struct next has_reported_on_home(struct request *request, const struct home *home)
{
    return reply_json(request, 200, json_pack("{s:b}", "has_reported", *home->area != '\0'));
}

/* trip-svc asks this so that it can warn an operator who may have mistyped a person's id. */
struct next has_reported_post(struct request *request, const void *input)
{
    return store_home_read(request, ((const struct has_reported_input *)input)->person_id,
                           has_reported_on_home);
}
