/* The routes that set and show cities, and the checks on a city's settings. */
#include "api/domain/city.h"
#include "api/paging.h"
#include "base/formats/time_zone.h"
#include "cities/edit.h"
#include "cities/routes.h"
#include "cities/zone_warnings.h"
#include "io/postgres/postgres.h"

/* The settings come first, so that the offsets in their fields are right for this struct too. */
struct named_city {
    struct city_settings settings;
    const char *name;
};

static const char *timezone_check(const char *name)
{
    bool named = g_regex_match_simple("\\A(UTC|[A-Z]\\w+(/[\\w+-]+){1,2})\\z", name, 0, 0);
    g_autoptr(GTimeZone) zone = named ? time_zone_new(name) : NULL;
    return zone ? NULL : "must be an IANA time zone, such as America/New_York or UTC";
}

static const struct field named_city_fields[] = {
    FIELD(struct city_settings, id, .max = CITY_ID_MAX, .check = slug_check),
    FIELD(struct named_city, name, .max = 200),
    FIELD(struct city_settings, currency, .max = 64, .check = currency_check),
    FIELD(struct city_settings, timezone, .max = 64, .check = timezone_check),
    CITY_RULES_FIELDS,
};
static const struct schema named_city_schema = SCHEMA(struct named_city, named_city_fields);

/* A PUT's id is checked later with its settings, so that one reply can name every fault. */
static const struct field unchecked_id_fields[] = { FIELD(struct address, id,
                                                          .max = HTTP_HEAD_MAX) };
const struct schema city_schema = SCHEMA(struct address, unchecked_id_fields);

struct timezone_input {
    const char *city;
};

static const struct field timezone_fields[] = { FIELD(struct timezone_input, city, .max = 64) };
const struct schema timezone_schema = SCHEMA(struct timezone_input, timezone_fields);

/* Writes out the settings that were read from `given`, with every default filled in. A class's
 * tariff is the exception. It keeps only what was given, so that it follows the city's tariff in
 * the rest. */
static json_t *settings_write(const struct schema *schema, const void *settings,
                              const json_t *given)
{
    json_t *written = schema_write(schema, settings);
    const json_t *tariffs = json_object_get(written, "class_tariffs");
    for (size_t i = 0; i < json_array_size(tariffs); i++) {
        const json_t *own = json_array_get(json_object_get(given, "class_tariffs"), i);
        for (size_t j = 0; j < tariff_schema.count; j++) {
            const json_t *value = json_object_get(own, tariff_schema.fields[j].name);
            if (!value || json_is_null(value))
                json_object_del(json_array_get(tariffs, i), tariff_schema.fields[j].name);
        }
    }
    return written;
}

/* Appends the city as text, since building JSON for a page of 500 would hold up the event loop. An
 * id needs no escaping. */
static void text_append_city(GString *text, const struct city *city)
{
    g_string_append_len(text, city->text, (gssize)strlen(city->text) - 1);
    g_string_append(text, ",\"neighbours\":[");
    if (city->neighbours->len > 0) {
        g_autofree char *ids = g_strjoinv("\",\"", (char **)city->neighbours->pdata);
        g_string_append_c(g_string_append(g_string_append_c(text, '"'), ids), '"');
    }
    g_string_append(text, "]}");
}

static struct next city_reply(struct request *request, int status)
{
    const struct city *city = city_named(request);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_city(text, city);
    if (!json_is_object(json_object_get(request->body, "boundary")))
        return reply_revision(request, status, text->str, city->revision);
    size_t count = 0;
    const struct zone *zones = zones_of_city(city->id, &count);
    return reply_with_zone_warnings(request, city, zones, count, status, text->str, city->revision);
}

static bool classes_repeat(struct list class_tariffs)
{
    const struct class_tariff *tariffs = class_tariffs.items;
    unsigned classes = 0;
    for (size_t i = 0; i < class_tariffs.count; classes |= 1U << tariffs[i++].vehicle_class)
        if (classes & 1U << tariffs[i].vehicle_class)
            return true;
    return false;
}

static json_t *city_check(json_t *fields, struct arena *arena, json_t **faults)
{
    struct named_city city = { 0 };
    *faults = schema_read(&named_city_schema, fields, SCHEMA_STRICT, arena, &city);
    if (!*faults && classes_repeat(city.settings.class_tariffs))
        *faults = json_keep(arena, json_pack("[{s:s, s:s}]", "field", "class_tariffs", "message",
                                             "must have each vehicle_class at most once"));
    return *faults ? NULL : json_keep(arena, settings_write(&named_city_schema, &city, fields));
}

static void faults_add_amount(json_t *faults, const char *field)
{
    json_array_append_new(faults, json_pack("{s:s, s:s}", "field", field, "message",
                                            "must be given again, since the currency changes"));
}

/* A change of currency must come with new amounts. They are bare numbers, so a base fare of 2.50
 * dollars would otherwise become one of 250 dong. */
static json_t *amounts_check_kept(const json_t *stored, const json_t *body, struct arena *arena)
{
    static const char *const amounts[] = {
        "base", "per_km", "per_minute", "minimum", "waiting_per_minute", "cancellation_fee"
    };
    const char *before = json_get_text(stored, "currency");
    if (!before || strcmp(before, json_get_text(body, "currency") ?: before) == 0)
        return NULL;
    json_t *faults = json_keep(arena, json_array());
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        if (json_get_integer(json_object_get(stored, "tariff"), amounts[i]) > 0 &&
            !json_object_get(json_object_get(body, "tariff"), amounts[i]))
            faults_add_amount(faults, arena_printf(arena, "tariff.%s", amounts[i]));
    if (json_array_size(json_object_get(stored, "class_tariffs")) > 0 &&
        !json_object_get(body, "class_tariffs"))
        faults_add_amount(faults, "class_tariffs");
    return json_array_size(faults) > 0 ? faults : NULL;
}

static json_t *city_identity(const struct address *address)
{
    return json_pack("{s:s}", "id", address->id);
}

struct next city_put(struct request *request, const void *input)
{
    static const struct edit_kind kind = { "geo.city_read", "geo.city_put", city_identity,
                                           city_check,      city_reply,     amounts_check_kept };
    return await_edit(request, &kind);
}

struct next city_get(struct request *request, const void *input)
{
    return city_reply(request, 200);
}

struct next cities_get(struct request *request, const void *input)
{
    const struct page *page = input;
    size_t count = 0;
    const struct city *const *cities = cities_by_id(&count);
    size_t first = 0;
    while (first < count && g_strcmp0(cities[first]->id, page->after) <= 0)
        first++;
    size_t end = MIN(count, first + (size_t)page->limit);

    g_autoptr(GString) text = g_string_new("{\"cities\":[");
    for (size_t i = first; i < end; i++)
        text_append_city(g_string_append(text, i > first ? "," : ""), cities[i]);
    if (end < count)
        g_string_append_printf(text, "],\"next\":\"%s\"}", cities[end - 1]->id);
    else
        g_string_append(text, "],\"next\":null}");
    return reply_json_text(request, 200, text->str);
}

/* PostgreSQL may not know the zone by the stored name. So it is also offered the zone's current
 * name, and last its POSIX rule. */
static struct next timezone_on_read(struct request *request, const struct row *row)
{
    const char *name = json_get_text(row_json(request, row), "timezone");
    if (!name)
        return reply_row(request, row);
    g_autofree char *rule = time_zone_rule(name);
    return await_pg(request, "geo.timezone_choose",
                    json_pack("[s, s, s*]", name, time_zone_present_name(name), rule), reply_row);
}

struct next timezone_post(struct request *request, const void *input)
{
    return await_pg(request, "geo.city_timezone", schema_write(&timezone_schema, input),
                    timezone_on_read);
}
