/* flagfall zone import: sends a GeoJSON file, or some of its features, to the API as zones. */
#include "client/api_client.h"
#include "command/command.h"
#include "import/boundary.h"
#include "import/zone_id.h"

static struct {
    const char *where, *each, *name, *kind, *flat_fare_zone;
    int64_t surcharge, dropoff_surcharge, flat_fare, grace_s;
} given = { .surcharge = OPTION_UNSET,
            .dropoff_surcharge = OPTION_UNSET,
            .flat_fare = OPTION_UNSET,
            .grace_s = OPTION_UNSET };

static const struct setting zone_settings[] = {
    OPTION("where", given.where, "PROPERTY=VALUE: takes only the features that have it."),
    OPTION("each", given.each, "A property, each value of which names a zone. Give no ID."),
    OPTION("name", given.name, "The zone's name. A new zone's is its id, or its value of --each."),
    OPTION("kind", given.kind, "airport, rank, no_pickup or area."),
    OPTION("surcharge", given.surcharge, "Added for a pickup here, in the currency's minor unit."),
    OPTION("dropoff-surcharge", given.dropoff_surcharge, "Added for a drop-off here."),
    OPTION("flat-fare", given.flat_fare, "The fare of a ride from or to here."),
    OPTION("flat-fare-zone", given.flat_fare_zone, "The zone that such a ride's other end is in."),
    OPTION("grace-s", given.grace_s, "Seconds for which a queued driver may be away or silent."),
    { 0 },
};

/* Returns the given options as the API's fields, or NULL if one is not UTF-8. */
static json_t *settings_given(void)
{
    return json_pack("{s:s*, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*}", "name", given.name, "kind",
                     given.kind, "flat_fare_zone", given.flat_fare_zone, "surcharge",
                     option_number(given.surcharge), "dropoff_surcharge",
                     option_number(given.dropoff_surcharge), "flat_fare",
                     option_number(given.flat_fare), "grace_s", option_number(given.grace_s));
}

/* Returns the property as text, which the caller frees with g_free(), or NULL unless it is a string
 * or a number. 132 and 132.0 give the same text. */
static char *property_text(const json_t *feature, const char *property)
{
    const json_t *value = json_object_get(json_object_get(feature, "properties"), property);
    if (json_is_number(value))
        return g_strdup_printf("%.16g", json_number_value(value));
    return json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value))) : NULL;
}

/* Copies the file without its features. Its other members, such as a `crs`, are kept for the API to
 * check. */
static json_t *collection_emptied(json_t *file)
{
    json_t *collection = json_copy(file);
    json_object_set_new(collection, "features", json_array());
    return collection;
}

/* Removes the features that --where does not select, and returns whether any are left. */
static bool features_keep_wanted(json_t *features)
{
    g_auto(GStrv) wanted = g_strsplit(given.where, "=", 2);
    for (size_t i = json_array_size(features); i-- > 0;) {
        g_autofree char *value = property_text(json_array_get(features, i), wanted[0]);
        if (g_strcmp0(value, wanted[1]) != 0)
            json_array_remove(features, i);
    }
    return json_array_size(features) > 0;
}

/* Adds a feature to its zone in {id: {name, boundary}}. Returns the exit status. */
static int zones_add(json_t *zones, json_t *file, size_t index, const json_t *stored)
{
    json_t *feature = json_array_get(json_object_get(file, "features"), index);
    g_autofree char *name = property_text(feature, given.each);
    if (!name || !*name)
        return command_fail("a feature has no text or number in the property \"%s\"", given.each);
    g_autofree char *id = zone_id_from_name(name, stored);
    if (!json_object_get(zones, id))
        json_object_set_new(
            zones, id, json_pack("{s:s, s:o}", "name", name, "boundary", collection_emptied(file)));
    const json_t *zone = json_object_get(zones, id);
    if (strcmp(json_get_text(zone, "name"), name) != 0)
        return command_fail(
            "\"%s\" and \"%s\" both give the id %s; choose another property for --each",
            json_get_text(zone, "name"), name, id);
    json_array_append(json_object_get(json_object_get(zone, "boundary"), "features"), feature);
    return EXIT_SUCCESS;
}

/* The caller frees the path with g_free(). */
static char *zones_path(const char *city)
{
    g_autofree char *escaped = g_uri_escape_string(city, NULL, false);
    return g_strconcat("/v1/cities/", escaped, "/zones", NULL);
}

static int zone_send(const char *city, const char *id, const char *name, json_t *boundary)
{
    json_auto_t *changes = settings_given();
    if (!changes)
        return command_fail("an option is not UTF-8");
    json_object_set(changes, "boundary", boundary);
    g_autofree char *zones = zones_path(city);
    g_autofree char *zone_part = g_uri_escape_string(id, NULL, false);
    g_autofree char *path = g_strconcat(zones, "/", zone_part, NULL);
    return boundary_send(path, name, changes, zone_settings);
}

/* Every id is worked out before the first zone is sent, so that a clash changes nothing. */
static int zones_send_each(const char *city, json_t *file)
{
    g_autofree char *path = zones_path(city);
    struct fetch_result reply = api_client_call("GET", path, NULL, NULL);
    json_auto_t *stored = reply.body;
    /* Sending the first zone will say if there is no such city. */
    if (reply.status != 200 && reply.status != 404)
        return api_client_fail(&reply);
    json_auto_t *zones = json_object();
    for (size_t i = 0; i < json_array_size(json_object_get(file, "features")); i++)
        if (zones_add(zones, file, i, json_object_get(stored, "zones")) != EXIT_SUCCESS)
            return EXIT_FAILURE;
    const char *id = NULL;
    json_t *zone = NULL;
    json_object_foreach (zones, id, zone)
        if (zone_send(city, id, json_get_text(zone, "name"), json_object_get(zone, "boundary")))
            return command_fail("stopped at the zone %s", id);
    return EXIT_SUCCESS;
}

int zone_import_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall zone import",
        "Adds a zone whose boundary is the union of the polygons in FILE (- for standard input).\n"
        "A new zone needs a kind. One that exists keeps the settings that are not given.",
        "CITY [ID] FILE",
        { zone_settings, api_client_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    unsigned count = given.each ? 2 : 3;
    if (g_strv_length(operands) != count)
        return command_fail("needs a city, either a zone's id or --each, and a file; try --help");
    if (given.where && !strchr(given.where, '='))
        return command_fail("--where needs PROPERTY=VALUE");
    json_auto_t *file = boundary_load(operands[count - 1]);
    if (!file)
        return EXIT_FAILURE;
    json_t *features = json_object_get(file, "features");
    if ((given.where || given.each) && json_array_size(features) == 0)
        return command_fail("--where and --each need a FeatureCollection with features in it");
    if (given.where && !features_keep_wanted(features))
        return command_fail("no feature has %s", given.where);
    return given.each ? zones_send_each(operands[0], file)
                      : zone_send(operands[0], operands[1], operands[1], file);
}
