/* Cities as operators set them. */
#include "api/city.h"
#include "api/page.h"
#include "atlas.h"
#include "boundary.h"
#include "routes.h"

/* The settings come first, so that their fields fit this too. */
struct city_input {
    struct city_settings settings;
    const char *name;
    json_t *boundary;
};

static const char *timezone_check(const char *name)
{
    bool named = g_regex_match_simple("\\A(UTC|[A-Z]\\w+(/[\\w+-]+){1,2})\\z", name, 0, 0);
    g_autoptr(GTimeZone) zone = named ? g_time_zone_new_identifier(name) : NULL;
    return zone ? NULL : "must be an IANA time zone, such as America/New_York or UTC";
}

static const struct field city_fields[] = {
    FIELD(struct city_settings, id, .max = CITY_ID_MAX, .check = slug_check),
    FIELD(struct city_input, name, .max = 200),
    FIELD(struct city_settings, currency, .max = 64, .check = currency_check),
    FIELD(struct city_settings, timezone, .max = 64, .check = timezone_check),
    CITY_RULES_FIELDS,
    FIELD(struct city_input, boundary, .optional = true),
};
const struct schema city_schema = SCHEMA(struct city_input, city_fields);
const struct schema city_id_schema = { city_fields, 1, sizeof(struct city_input) };

struct timezone_input {
    const char *city;
};

static const struct field timezone_fields[] = { FIELD(struct timezone_input, city, .max = 64) };
const struct schema timezone_schema = SCHEMA(struct timezone_input, timezone_fields);

json_t *extent_add(json_t *json, const struct shape *shape)
{
    struct box box = shape_box(shape);
    json_object_set_new(json, "area_km2", json_real(round(shape_area_m2(shape) / 1e3) / 1e3));
    json_object_set_new(json, "bbox",
                        json_pack("[f, f, f, f]", box.west, box.south, box.east, box.north));
    return json;
}

static json_t *city_json(const struct city *city)
{
    json_t *json = extent_add(json_copy(city->settings), city->shape);
    json_object_set_new(json, "neighbours", atlas_neighbours(city));
    return json;
}

const struct city *city_named(const struct request *request)
{
    return atlas_find(((const struct city_input *)request->input)->settings.id);
}

static struct next city_reply(struct request *request, int status)
{
    const struct city *city = city_named(request);
    return city ? reply_json(request, status, city_json(city))
                : reply_problem(request, PROBLEM_not_found, NULL);
}

static struct next city_on_created(struct request *request)
{
    return city_reply(request, 201);
}

static struct next city_on_replaced(struct request *request)
{
    return city_reply(request, 200);
}

static struct next city_on_stored(struct request *request, const struct row *row)
{
    return await_stored(request, row, row->status == 201 ? city_on_created : city_on_replaced);
}

static struct next city_store(struct request *request, json_t *shape)
{
    json_t *settings = schema_write(&city_schema, request->input);
    json_object_del(settings, "boundary");
    return await_pg(request, "geo.city_put",
                    json_pack("{s:o, s:O*}", "settings", settings, "shape", shape), city_on_stored);
}

struct next city_put(struct request *request, const void *input)
{
    const struct city_input *city = input;
    const struct class_tariff *tariffs = city->settings.class_tariffs.items;
    unsigned classes = 0;
    for (size_t i = 0; i < city->settings.class_tariffs.count;
         classes |= 1U << tariffs[i++].vehicle_class)
        if (classes & 1U << tariffs[i].vehicle_class)
            return reply_fault(request, "class_tariffs",
                               "must have each vehicle_class at most once");
    return await_shape(request, city->boundary, city_store);
}

struct next city_get(struct request *request, const void *input)
{
    return city_reply(request, 200);
}

static int city_by_id(const void *one, const void *other)
{
    return strcmp((*(const struct city *const *)one)->id, (*(const struct city *const *)other)->id);
}

struct next cities_get(struct request *request, const void *input)
{
    const struct page *page = input;
    size_t count = 0;
    const struct city *cities = atlas_cities(&count);
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (g_strcmp0(cities[i].id, page->after) > 0)
            g_ptr_array_add(later, (void *)&cities[i]);
    g_ptr_array_sort(later, city_by_id);

    json_t *list = json_array();
    for (unsigned i = 0; i < MIN(later->len, page->limit); i++)
        json_array_append_new(list, city_json(later->pdata[i]));
    const struct city *last = later->len > page->limit ? later->pdata[page->limit - 1] : NULL;
    return reply_json(request, 200,
                      json_pack("{s:o, s:s?}", "cities", list, "next", last ? last->id : NULL));
}
