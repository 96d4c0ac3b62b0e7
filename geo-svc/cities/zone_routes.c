/* The routes that set and show zones. */
#include "api/domain/city.h"
#include "cities/edit.h"
#include "cities/routes.h"
#include "cities/zone_warnings.h"

/* The terms come first, so that the offsets in their fields are right for this struct too. */
struct placed_zone {
    struct zone_terms terms;
    const char *city;
};

static const struct field placed_zone_fields[] = {
    FIELD(struct zone_terms, id, .max = ZONE_ID_MAX),
    FIELD(struct placed_zone, city, .max = CITY_ID_MAX),
    ZONE_TERMS_FIELDS,
};
static const struct schema placed_zone_schema = SCHEMA(struct placed_zone, placed_zone_fields);

static struct next zone_on_stored(struct request *request, int status)
{
    const struct zone *zone = zone_named(request);
    return zone ? reply_with_zone_warnings(request, city_named(request), zone, 1, status,
                                           zone->text, zone->revision)
                : reply_problem(request, PROBLEM_not_found, NULL);
}

static json_t *zone_check(json_t *fields, struct arena *arena, json_t **faults)
{
    struct placed_zone zone = { 0 };
    *faults = schema_read(&placed_zone_schema, fields, SCHEMA_STRICT, arena, &zone);
    return *faults ? NULL : json_keep(arena, schema_write(&placed_zone_schema, &zone));
}

static json_t *zone_identity(const struct address *address)
{
    return json_pack("{s:s, s:s}", "city", address->id, "id", address->zone);
}

struct next zone_put(struct request *request, const void *input)
{
    static const struct edit_kind kind = { "geo.zone_read", "geo.zone_put", zone_identity,
                                           zone_check, zone_on_stored };
    return await_edit(request, &kind);
}

struct next zone_get(struct request *request, const void *input)
{
    const struct zone *zone = zone_named(request);
    return zone ? reply_revision(request, 200, zone->text, zone->revision)
                : reply_problem(request, PROBLEM_not_found, NULL);
}

struct next zones_get(struct request *request, const void *input)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    size_t count = 0;
    const struct zone *zones = zones_of_city(city->id, &count);
    g_autoptr(GString) text = g_string_new("{\"zones\":[");
    for (size_t i = 0; i < count; i++)
        g_string_append(g_string_append(text, i > 0 ? "," : ""), zones[i].text);
    return reply_json_text(request, 200, g_string_append(text, "]}")->str);
}
