/* flagfall city import: sends a GeoJSON file and a tariff to the API. */
#include <stdio.h>

#include "api/json.h"
#include "client.h"
#include "commands.h"

enum { UNSET = -1 };

static struct {
    const char *name, *currency, *timezone, *mode;
    int64_t base, per_km, per_minute, minimum, offer_s, search_s;
} given = { .base = UNSET,
            .per_km = UNSET,
            .per_minute = UNSET,
            .minimum = UNSET,
            .offer_s = UNSET,
            .search_s = UNSET };

#define OPTION(name, variable, ...) \
    SETTING(name, variable, __VA_ARGS__, .optional = true, .flag_only = true, .max = 1e9)

static const struct setting import_settings[] = {
    OPTION("name", given.name, "The city's name. A new city's is its id."),
    OPTION("currency", given.currency, "An ISO 4217 code, such as USD."),
    OPTION("timezone", given.timezone, "An IANA zone, such as America/New_York."),
    OPTION("base", given.base, "The fare's fixed part, in the currency's minor unit (cents)."),
    OPTION("per-km", given.per_km, "The fare for each kilometre."),
    OPTION("per-minute", given.per_minute, "The fare for each minute."),
    OPTION("minimum", given.minimum, "The least fare."),
    OPTION("mode", given.mode, "direct, grab or bid."),
    OPTION("offer-s", given.offer_s, "Seconds that a driver has to answer."),
    OPTION("search-s", given.search_s, "Seconds until a search gives up."),
    { 0 },
};

static json_t *number_given(int64_t number)
{
    return number == UNSET ? NULL : json_integer(number);
}

/* NULL if an option is not UTF-8. */
static json_t *settings_given(void)
{
    return json_pack("{s:s*, s:s*, s:s*, s:{s:o*, s:o*, s:o*, s:o*}, s:{s:s*, s:o*, s:o*}}", "name",
                     given.name, "currency", given.currency, "timezone", given.timezone, "tariff",
                     "base", number_given(given.base), "per_km", number_given(given.per_km),
                     "per_minute", number_given(given.per_minute), "minimum",
                     number_given(given.minimum), "dispatch", "mode", given.mode, "offer_s",
                     number_given(given.offer_s), "search_s", number_given(given.search_s));
}

static json_t *boundary_load(const char *file)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(strcmp(file, "-") == 0 ? "/dev/stdin" : file, &text, &length,
                             &error)) {
        command_fail("%s", error->message);
        return NULL;
    }
    g_autofree char *fault = NULL;
    json_t *boundary = json_parse(text, length, &fault);
    if (!boundary)
        command_fail("%s is not GeoJSON in UTF-8: %s", file, fault);
    return boundary;
}

/* The API knows a wrong field as tariff.per_km, and the user as --per-km. */
static void errors_name_options(json_t *errors)
{
    for (size_t i = 0; i < json_array_size(errors); i++) {
        json_t *error = json_array_get(errors, i);
        const char *field = json_get_text(error, "field") ?: "";
        const char *dot = strchr(field, '.');
        g_autofree char *name = g_strdelimit(g_strdup(dot ? dot + 1 : field), "_", '-');
        for (const struct setting *option = import_settings; option->name; option++)
            if (strcmp(option->name, name) == 0)
                json_object_set_new(error, "field", json_sprintf("--%s", name));
    }
}

static int city_send(const char *path, const json_t *city)
{
    struct fetched reply = client_call("PUT", path, city);
    json_auto_t *stored = reply.body;
    errors_name_options(json_object_get(reply.body, "errors"));
    if (reply.status != 200 && reply.status != 201)
        return client_fail(&reply);
    /* The extent shows at once a file whose latitudes and longitudes are swapped. */
    double box[4] = { 0 };
    json_unpack(json_object_get(stored, "bbox"), "[F, F, F, F]", &box[0], &box[1], &box[2],
                &box[3]);
    printf("%s %s: %.1f km2, latitude %.3f to %.3f, longitude %.3f to %.3f\n",
           reply.status == 201 ? "created" : "replaced", json_get_text(stored, "id"),
           json_get_number(stored, "area_km2"), box[1], box[3], box[0], box[2]);
    return EXIT_SUCCESS;
}

static int city_import(const char *id, json_t *changes)
{
    g_autofree char *escaped = g_uri_escape_string(id, NULL, false);
    g_autofree char *path = g_strconcat("/v1/cities/", escaped, NULL);
    struct fetched reply = client_call("GET", path, NULL);
    json_auto_t *existing = reply.body;
    if (reply.status != 200 && reply.status != 404)
        return client_fail(&reply);

    json_auto_t *city =
        reply.status == 200 ? json_incref(existing) : json_pack("{s:s}", "name", id);
    json_object_del(city, "id");
    json_object_del(city, "area_km2");
    json_object_del(city, "bbox");
    json_object_del(city, "neighbours");
    json_object_update_recursive(city, changes);
    return city_send(path, city);
}

int city_import_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall city import",
        "Adds a city whose boundary is the union of the polygons in FILE (- for standard input).\n"
        "A new city needs a currency, a time zone and the four parts of its fare.\n"
        "One that exists keeps the settings that are not given.",
        "ID FILE",
        { import_settings, client_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    if (g_strv_length(operands) != 2)
        return command_fail("needs a city's id and a file; try --help");
    json_auto_t *changes = settings_given();
    if (!changes)
        return command_fail("an option is not UTF-8");
    json_t *boundary = boundary_load(operands[1]);
    if (!boundary)
        return EXIT_FAILURE;
    json_object_set_new(changes, "boundary", boundary);
    return city_import(operands[0], changes);
}
