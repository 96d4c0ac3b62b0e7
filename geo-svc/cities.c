/* Cities as operators set them, and the city that a point is in. */
#include "api/city.h"
#include "api/page.h"
#include "atlas.h"
#include "core/outline.h"
#include "io/postgres.h"
#include "io/worker.h"
#include "outlooks.h"
#include "routes.h"

struct city_input {
    const char *id, *name, *currency, *timezone;
    unsigned products;
    struct tariff tariff;
    struct dispatch_rules dispatch;
    struct pool_terms pool;
    struct delivery_terms delivery;
    struct demand_rules demand;
    json_t *boundary;
};

static const char *timezone_check(const char *name)
{
    bool named = g_regex_match_simple("\\A(UTC|[A-Z]\\w+(/[\\w+-]+){1,2})\\z", name, 0, 0);
    g_autoptr(GTimeZone) zone = named ? g_time_zone_new_identifier(name) : NULL;
    return zone ? NULL : "must be an IANA time zone, such as America/New_York or UTC";
}

static const struct field city_fields[] = {
    FIELD(struct city_input, id, .max = CITY_ID_MAX, .check = slug_check),
    FIELD(struct city_input, name, .max = 200),
    FIELD(struct city_input, currency, .max = 64, .check = currency_check),
    FIELD(struct city_input, timezone, .max = 64, .check = timezone_check),
    CITY_RULES_FIELDS(struct city_input),
    FIELD(struct city_input, boundary, .optional = true),
};
const struct schema city_schema = SCHEMA(struct city_input, city_fields);
const struct schema city_id_schema = { city_fields, 1, sizeof(struct city_input) };

/* What a worker makes of a boundary: one or the other. */
struct built {
    json_t *shape;
    char *fault;
};

static void boundary_build(struct request *request)
{
    struct built *built = request->state;
    struct outline *outline =
        outline_read(((const struct city_input *)request->input)->boundary, &built->fault);
    struct shape *shape = outline ? shape_build(outline, &built->fault) : NULL;
    arena_own(&request->arena, outline, (GDestroyNotify)outline_free);
    arena_own(&request->arena, shape, (GDestroyNotify)shape_free);
    arena_own(&request->arena, built->fault, g_free);
    if (!shape)
        return;
    size_t size = 0;
    g_autofree void *bytes = shape_encode(shape, &size);
    g_autofree char *encoded = g_base64_encode(bytes, size);
    built->shape = json_keep(&request->arena, json_string(encoded));
}

static json_t *city_json(const struct city *city)
{
    json_t *json = json_copy(city->settings);
    json_object_set_new(json, "area_km2", json_real(round(city->area_m2 / 1e3) / 1e3));
    json_object_set_new(json, "bbox",
                        json_pack("[f, f, f, f]", city->box.west, city->box.south, city->box.east,
                                  city->box.north));
    return json;
}

const struct city *city_named(const struct request *request)
{
    return atlas_find(((const struct city_input *)request->input)->id);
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

/* The change is stored, so "nothing was changed" would be untrue. */
static struct next city_on_load_failure(struct request *request, enum problem problem)
{
    return reply_problem(request, PROBLEM_outcome_unknown, NULL);
}

static struct next city_on_stored(struct request *request, const struct row *row)
{
    if (row->problem == PROBLEM_not_found)
        return reply_fault(request, "boundary", "is required for a new city");
    if (row->problem)
        return reply_row(request, row);
    request->on_failure = city_on_load_failure;
    return await_atlas(request, row->status == 201 ? city_on_created : city_on_replaced);
}

static struct next city_store(struct request *request)
{
    const struct built *built = request->state;
    if (built->fault)
        return reply_problem(request, PROBLEM_invalid_boundary, built->fault);
    json_t *settings = schema_write(&city_schema, request->input);
    json_object_del(settings, "boundary");
    return await_pg(request, "geo.city_put",
                    json_pack("{s:o, s:O*}", "settings", settings, "shape", built->shape),
                    city_on_stored);
}

struct next city_put(struct request *request, const void *input)
{
    request->state = ARENA_NEW(&request->arena, struct built, 1);
    if (((const struct city_input *)input)->boundary)
        return await_work(request, boundary_build, city_store);
    return city_store(request);
}

static struct next city_on_deleted(struct request *request, const struct row *row)
{
    if (row->problem)
        return reply_row(request, row);
    request->on_failure = city_on_load_failure;
    return await_atlas(request, reply_empty);
}

struct next city_delete(struct request *request, const void *input)
{
    return await_pg(request, "geo.city_delete", schema_write(&city_id_schema, input),
                    city_on_deleted);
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

struct next place_get(struct request *request, const void *input)
{
    const struct city *city = atlas_city_at(*(const struct point *)input);
    return reply_json(request, 200,
                      json_pack("{s:s?, s:[]}", "city", city ? city->id : NULL, "zones"));
}

struct next place_city_post(struct request *request, const void *input)
{
    const struct city *city = atlas_city_at(*(const struct point *)input);
    if (!city)
        return reply_problem(request, PROBLEM_outside_service_area, "The pickup is in no city.");
    json_t *answer = json_copy(city->settings);
    json_object_set_new(
        answer, "surge",
        json_real(outlook_surge(outlook_of(city->id), *(const struct point *)input)));
    return reply_json(request, 200, answer);
}
