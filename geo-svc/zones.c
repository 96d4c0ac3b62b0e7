/* Zones as operators set them. */
#include "api/city.h"
#include "atlas.h"
#include "boundary.h"
#include "io/postgres.h"
#include "routes.h"
#include "zoning.h"

/* The terms come first, so that their fields fit this too. */
struct zone_input {
    struct zone_terms terms;
    const char *id, *zone;
    json_t *boundary;
};

static const struct field zone_fields[] = {
    FIELD(struct zone_input, id, .max = CITY_ID_MAX, .check = slug_check),
    FIELD(struct zone_input, zone, .max = ZONE_ID_MAX, .check = slug_check),
    ZONE_TERMS_FIELDS,
    FIELD(struct zone_input, boundary, .optional = true),
};
const struct schema zone_schema = SCHEMA(struct zone_input, zone_fields);
const struct schema zone_id_schema = { zone_fields, 2, sizeof(struct zone_input) };

const struct zone *zone_named(const struct request *request)
{
    const struct zone_input *input = request->input;
    const struct city *city = atlas_find(input->id);
    return city ? zoning_find(city->id, input->zone) : NULL;
}

static json_t *zone_json(const struct zone *zone)
{
    return extent_add(json_copy(zone->settings), zone->shape);
}

static struct next zone_reply(struct request *request, int status)
{
    const struct zone *zone = zone_named(request);
    return zone ? reply_json(request, status, zone_json(zone))
                : reply_problem(request, PROBLEM_not_found, NULL);
}

static struct next zone_on_created(struct request *request)
{
    return zone_reply(request, 201);
}

static struct next zone_on_replaced(struct request *request)
{
    return zone_reply(request, 200);
}

static struct next zone_on_stored(struct request *request, const struct row *row)
{
    return await_stored(request, row, row->status == 201 ? zone_on_created : zone_on_replaced);
}

static struct next zone_store(struct request *request, json_t *shape)
{
    const struct zone_input *input = request->input;
    struct zone_terms terms = input->terms;
    terms.id = input->zone;
    json_t *settings = schema_write(&zone_terms_schema, &terms);
    json_object_set_new(settings, "city", json_string(input->id));
    return await_pg(request, "geo.zone_put",
                    json_pack("{s:o, s:O*}", "settings", settings, "shape", shape), zone_on_stored);
}

struct next zone_put(struct request *request, const void *input)
{
    return await_shape(request, ((const struct zone_input *)input)->boundary, zone_store);
}

struct next zone_get(struct request *request, const void *input)
{
    return zone_reply(request, 200);
}

struct next zones_get(struct request *request, const void *input)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    size_t count = 0;
    const struct zone *zones = zoning_list(city->id, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, zone_json(&zones[i]));
    return reply_json(request, 200, json_pack("{s:o}", "zones", list));
}
